import v8 from "node:v8";
import { ConfigFile } from "../config/file";
import type { State } from "../config/state";
import { OPERATOR } from "../core/actor";
import { systemClock } from "../core/clock";
import { createLog } from "../core/log";
import { applyProxy } from "../core/outgoing";
import { type Gateway, createGateway } from "../gateway";
import type { Context } from "../trpc/procedures";
import { type AppRouter, appRouter } from "../trpc/router";

/** The gateway inside a command's own process. Only commands that need it load this. */
export async function openLocally(
  state: State,
): Promise<{ gateway: Gateway; router: AppRouter; createContext: () => Promise<Context> }> {
  // Left alone, it lets a long import's garbage grow to several times the memory in use.
  v8.setFlagsFromString("--heap-growing-percent=30");
  const { env } = process;
  const configFile = new ConfigFile(state.config, env);
  const log = createLog("error", process.stderr);
  await applyProxy(env);
  const gateway = await createGateway({ state, configFile, env, clock: systemClock, log });
  const createContext = (): Promise<Context> => Promise.resolve({ gateway, actor: OPERATOR });
  return { gateway, router: appRouter, createContext };
}
