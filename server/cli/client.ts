import fs from "node:fs";
import {
  type TRPCClient,
  type TRPCLink,
  createTRPCClient,
  httpLink,
  unstable_localLink,
} from "@trpc/client";
import { type State, openState } from "../config/state";
import { GatewayError } from "../core/errors";
import { tryLock } from "../store/lock";
import type { AppRouter } from "../trpc/router";
import type { Connection } from "./serve";

export type Client = TRPCClient<AppRouter>;

function remoteLink(state: State): TRPCLink<AppRouter> {
  if (!fs.existsSync(state.connection)) {
    const message = `${state.dir} is in use by another command, or a gateway that is starting. Try again.`;
    throw new GatewayError("conflict", message);
  }
  const { url, token } = JSON.parse(fs.readFileSync(state.connection, "utf8")) as Connection;
  const headers = { authorization: `Bearer ${token}` };
  return httpLink({ url: `${url}/api/trpc`, headers, methodOverride: "POST" });
}

/** Acts through the running gateway or, if there is none, builds one that starts no workers. */
export async function withClient<T>(use: (client: Client) => Promise<T>): Promise<T> {
  const state = openState(process.env);
  const unlock = tryLock(state.lock);
  if (!unlock) return use(createTRPCClient({ links: [remoteLink(state)] }));

  const { openLocally } = await import("./local");
  const { gateway, ...options } = await openLocally(state);
  try {
    return await use(createTRPCClient({ links: [unstable_localLink(options)] }));
  } finally {
    await gateway.close();
    unlock();
  }
}
