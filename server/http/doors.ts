import { type Door, sendJson } from "./exchange";

/** The plain HTTP doors. */
export const httpDoors = (): Door[] => [
  { prefix: "/healthz", handle: (_, response) => sendJson(response, 200, { ok: true }) },
];
