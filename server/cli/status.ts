import type { Command } from "commander";
import { withClient } from "./client";
import { type JsonOption, print, reporting } from "./output";
import { listSessions, sessionTable } from "./sessions";

const RECENT = 5;

export function addStatus(program: Command): void {
  reporting(
    program,
    "status",
    "show where the store is, whether a gateway runs, and recent activity",
  ).action(async (options: JsonOption) => {
    const status = await withClient(async (client, url) => ({
      ...(await client.gateway.status.query()),
      running: url !== null,
      url,
      recent: await listSessions(client, { limit: RECENT }),
    }));
    print(options, status, () => [
      `Tacet ${status.version}, ${status.url ? `running at ${status.url}` : "not running"}`,
      `Store: ${status.path}`,
      `Sessions: ${status.sessions} stored, ${status.incognito} incognito`,
      ...(status.recent.length > 0 ? ["", ...sessionTable(status.recent)] : []),
    ]);
  });
}
