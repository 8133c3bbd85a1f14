import http from "node:http";
import { newSecret } from "../core/secrets";
import type { Gateway } from "../gateway";
import { authenticator } from "../http/authenticate";
import { httpDoors } from "../http/doors";
import { dispatch, listen } from "../http/listen";
import { pagesDoor } from "../http/pages";
import { trpcDoor } from "../trpc/door";

/** How the command line reaches a running gateway. */
export interface Connection {
  url: string;
  token: string;
}

export interface Serving extends Connection {
  /** Closes the gateway too. */
  close(graceMs?: number): Promise<void>;
}

/** Opens the gateway's doors, and starts its background work. */
export async function serve(gateway: Gateway, port: number, bind: string): Promise<Serving> {
  await gateway.imports.atStart();
  const server = http.createServer({ keepAliveTimeout: 65_000 });
  const url = await listen(server, port, bind);
  gateway.bind = bind;
  const token = newSecret();
  const authenticate = authenticator(gateway, token);
  const doors = [
    trpcDoor(gateway, authenticate),
    ...httpDoors(gateway, authenticate),
    pagesDoor(gateway, server, url),
  ];
  const handle = dispatch(doors, gateway.log);
  // A new message must line up behind those that the last process left.
  const started = gateway.start();
  server.on("request", (...exchange) => void started.then(() => handle(...exchange)));
  await started;

  return {
    url,
    token,
    async close(graceMs) {
      server.close();
      await gateway.close(graceMs, () => server.closeAllConnections());
    },
  };
}
