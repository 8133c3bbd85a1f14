import type { Server } from "node:http";
import { PACKAGE_ROOT } from "../core/package";
import type { Gateway } from "../gateway";
import { ADDRESS_HEADER, authOptions } from "./auth-options";
import type { Door } from "./exchange";
import type { Handle } from "./handle";

/** The Control UI. Next.js loads with the first page, so that the API never waits for it to start. */
export function pagesDoor(gateway: Gateway, httpServer: Server, url: string): Door {
  const handle: Handle = { authOptions: () => authOptions(gateway) };
  globalThis.tacet = handle;
  process.env.NEXTAUTH_URL = gateway.config().gateway.publicUrl ?? url;
  process.env.NEXT_TELEMETRY_DISABLED = "1";

  async function load(): Promise<Door["handle"]> {
    const { default: next } = await import("next");
    const dev = process.env.NODE_ENV === "development";
    const { hostname, port } = new URL(url);
    const app = next({ dev, dir: PACKAGE_ROOT, httpServer, hostname, port: Number(port) });
    await app.prepare();
    const serve = app.getRequestHandler();
    return (request, response) => serve(request, response);
  }

  let loading: Promise<Door["handle"]> | undefined;
  return {
    prefix: "/",
    async handle(request, response, url) {
      request.headers[ADDRESS_HEADER] = request.socket.remoteAddress;
      await (
        await (loading ??= load())
      )(request, response, url);
    },
  };
}
