import { type Command, InvalidArgumentError } from "commander";
import { LIMITS } from "../core/limits";
import { formatCount } from "../core/text";
import type { SessionRow } from "../sessions/directory";
import { type Client, withClient } from "./client";
import { type JsonOption, localTime, print, reporting, table } from "./output";

interface ListOptions {
  active?: number;
  agent?: string;
  limit: number;
}

function parseMinutes(text: string): number {
  if (Number(text) > 0 && Number.isFinite(Number(text))) return Number(text);
  throw new InvalidArgumentError("Give a number of minutes above zero.");
}

function parseLimit(text: string): number {
  if (text.toLowerCase() === "all") return Infinity;
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a whole number above zero, or "all".');
}

/** Everyone's sessions, archived ones too, newest first. */
export async function listSessions(client: Client, options: ListOptions): Promise<SessionRow[]> {
  const filter = { everyone: true, activeMinutes: options.active, agentId: options.agent };
  const limit = Math.min(options.limit, LIMITS.pageRows);
  const read = async (archived: boolean): Promise<SessionRow[]> => {
    const rows: SessionRow[] = [];
    let cursor: string | null = null;
    do {
      const page: Awaited<ReturnType<Client["sessions"]["list"]["query"]>> =
        await client.sessions.list.query({ ...filter, archived, limit, cursor });
      rows.push(...page.sessions);
      cursor = page.nextCursor;
    } while (cursor && rows.length < options.limit);
    return rows;
  };
  const rows = (await Promise.all([read(false), read(true)])).flat();
  return rows.sort((a, b) => b.updatedAt - a.updatedAt).slice(0, options.limit);
}

export const sessionTable = (sessions: SessionRow[]): string[] =>
  table(
    ["KEY", "KIND", "OWNER", "UPDATED", "CONTEXT", "LABEL"],
    sessions.map((row) => [
      row.key,
      row.archived ? `${row.kind} (archived)` : row.kind,
      row.owner,
      localTime(row.updatedAt),
      `${formatCount(row.totalTokens)}/${formatCount(row.contextTokens)}`,
      row.label,
    ]),
    "No sessions.",
  );

/** `sessions --agent work cleanup` reads as if it cleaned one agent's sessions, and it would not. */
function refuseListOptions(sessions: Command, subcommand: Command): void {
  const given = sessions.options.find(
    (option) => sessions.getOptionValueSource(option.attributeName()) === "cli",
  );
  if (!given) return;
  const name = subcommand.name();
  sessions.error(
    `error: ${given.long} is for the list. Put the options of ${name} after "${name}".`,
  );
}

/** Returns the command, for others to add their subcommands to. */
export function addSessions(program: Command): Command {
  const sessions = reporting(program, "sessions", "list sessions, newest first")
    .option("--active <minutes>", "only those updated in the last minutes", parseMinutes)
    .option("--agent <id>", "only one agent's")
    .option("--limit <n|all>", "how many to list", parseLimit, 100)
    .hook("preSubcommand", refuseListOptions)
    .action(async (options: ListOptions & JsonOption) => {
      const [{ path }, sessions] = await withClient((client) =>
        Promise.all([client.gateway.status.query(), listSessions(client, options)]),
      );
      print(options, { path, count: sessions.length, sessions }, () => [
        ...sessionTable(sessions),
        sessions.length === options.limit && "There may be more. To see them, add: --limit all",
      ]);
    });

  reporting(sessions, "compact <key>", "summarise a session's older messages now")
    .option("--instructions <text>", "what the summary should concentrate on")
    .action(async (key: string, options: JsonOption & { instructions?: string }) => {
      const { instructions } = options;
      const result = await withClient((client) =>
        client.sessions.compact.mutate({ key, instructions }),
      );
      const sizes = `${formatCount(result.tokensBefore)} to ${formatCount(result.tokensAfter)} tokens`;
      print(options, result, () => [
        result.status === "done"
          ? `Compacted from ${sizes}.`
          : `Compaction ${result.status}. ${result.reason}`,
      ]);
      if (result.status === "failed") process.exitCode = 1;
    });

  return sessions;
}
