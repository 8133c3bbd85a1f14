import { randomBytes } from "node:crypto";
import type { IncomingMessage, Server } from "node:http";
import path from "node:path";
import { finished } from "node:stream";
import { GatewayError } from "../core/errors";
import { LIMITS } from "../core/limits";
import { PACKAGE_ROOT } from "../core/package";
import { phrase } from "../core/phrase";
import type { Gateway } from "../gateway";
import { ADDRESS_HEADER } from "./auth-options";
import { authRoute } from "./auth-route";
import { clientAddress } from "./authenticate";
import type { Door } from "./exchange";
import type { Handle } from "./handle";
import { refuseLongBody } from "./input";
import { LANGUAGE_HEADER, pageLanguage } from "./language";
import { withPageStorage } from "./page-storage";

const ASSETS = "/_next/static";
const YEAR_SECONDS = 365 * 24 * 60 * 60;

const isDev = (): boolean => process.env.NODE_ENV === "development";

/** Images may come from anywhere, since the pages ask for a remote one only after a click. */
const contentSecurityPolicy = (nonce: string): string =>
  [
    "default-src 'self'",
    `script-src 'self' 'nonce-${nonce}'${isDev() ? " 'unsafe-eval'" : ""}`,
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' data: http: https:",
    "object-src 'none'",
    "base-uri 'none'",
    "form-action 'self'",
    "frame-ancestors 'none'",
  ].join("; ");

/** Only the sign-in forms have a body, which next-auth reads whole, from anyone and at any length. */
function requireSmallBody(request: IncomingMessage): void {
  refuseLongBody(request, LIMITS.anonymousBytes);
  if (request.headers["transfer-encoding"] === undefined) return;
  throw new GatewayError("bad_request", phrase("Send the body with a Content-Length header."));
}

/** The Control UI. Next.js loads with the first page, so that the API never waits for it to start. */
export function pagesDoor(gateway: Gateway, httpServer: Server, url: string): Door {
  const handle: Handle = { auth: authRoute(gateway) };
  globalThis.tacet = handle;
  process.env.NEXTAUTH_URL = gateway.config().gateway.publicUrl ?? url;
  process.env.NEXT_TELEMETRY_DISABLED = "1";

  async function load(): Promise<Door["handle"]> {
    const { default: next } = await import("next");
    const { hostname, port } = new URL(url);
    const app = next({ dev: isDev(), dir: PACKAGE_ROOT, httpServer, hostname, port: Number(port) });
    await app.prepare();
    const serve = app.getRequestHandler();
    if (isDev()) return (request, response) => serve(request, response);

    // The build compresses scripts once and well, where Next.js would gzip them for each request.
    const { default: sirv } = await import("sirv");
    const options = { brotli: true, gzip: true, immutable: true, maxAge: YEAR_SECONDS };
    const assets = sirv(path.join(PACKAGE_ROOT, ".next", "static"), options);
    return async (request, response, { pathname }) => {
      if (pathname.startsWith(`${ASSETS}/`)) {
        request.url = pathname.slice(ASSETS.length);
        return assets(request, response);
      }
      const closed = new Promise((resolve) => finished(response, resolve));
      await withPageStorage(() => serve(request, response).finally(() => closed));
    };
  }

  let loading: Promise<Door["handle"]> | undefined;
  return {
    prefix: "/",
    async handle(request, response, url) {
      requireSmallBody(request);
      request.headers[ADDRESS_HEADER] = clientAddress(
        request,
        gateway.config().gateway.trustedProxies,
      );
      // Next.js reads the nonce for its own scripts from the request.
      const policy = contentSecurityPolicy(randomBytes(16).toString("base64"));
      request.headers["content-security-policy"] = policy;
      response.setHeader("content-security-policy", policy);
      response.setHeader("referrer-policy", "same-origin");
      if (!url.pathname.startsWith(`${ASSETS}/`)) {
        response.setHeader("cache-control", "no-store");
        request.headers[LANGUAGE_HEADER] = await pageLanguage(gateway, request);
      }
      const serve = await (loading ??= load());
      await serve(request, response, url);
    },
  };
}
