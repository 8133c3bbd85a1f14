import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { attempt } from "es-toolkit";
import { GatewayError, codeOf } from "../core/errors";
import { verbatim } from "../core/phrase";
import { newSecret } from "../core/secrets";
import type { Environment } from "./load";

/** Where one installation keeps its files. */
export interface State {
  dir: string;
  config: string;
  database: string;
  lock: string;
  /** The running gateway's address and the command line's credential. */
  connection: string;
  secrets: string;
  /** While this file exists, maintenance only warns: no admin has previewed it since an import. */
  importHold: string;
  /** What became of the scheduled backups. */
  backupRecord: string;
  /** Where a restore unpacks its backup. */
  restoring: string;
  /** Holds a folder for each agent, with its workspaces and archives. */
  agents: string;
  archives(agentId: string): string;
}

/** Creates the state directory if it is missing. */
export function openState(env: Environment): State {
  const dir = path.resolve(env.TACET_STATE_DIR || path.join(os.homedir(), ".tacet"));
  try {
    fs.mkdirSync(dir, { recursive: true, mode: 0o700 });
    fs.accessSync(dir, fs.constants.W_OK);
  } catch (cause) {
    const message = verbatim(
      `${dir} is no folder that Tacet can write in (${codeOf(cause)}). Check TACET_STATE_DIR.`,
    );
    throw new GatewayError("conflict", message, { cause });
  }
  return {
    dir,
    config: path.resolve(env.TACET_CONFIG_PATH || path.join(dir, "tacet.json")),
    database: path.join(dir, "tacet.sqlite"),
    lock: path.join(dir, "gateway.lock"),
    connection: path.join(dir, "gateway.json"),
    secrets: path.join(dir, "secrets.json"),
    importHold: path.join(dir, "import-hold"),
    backupRecord: path.join(dir, "backups.json"),
    restoring: path.join(dir, "restore.tmp"),
    agents: path.join(dir, "agents"),
    archives: (agentId) => path.join(dir, "agents", agentId, "sessions"),
  };
}

/** Readers see the old file or the new one, never half of either. */
export function writePrivate(file: string, text: string): void {
  const temporary = `${file}.tmp`;
  fs.writeFileSync(temporary, text, { mode: 0o600, flush: true });
  fs.renameSync(temporary, file);
}

export const writePrivateJson = (file: string, value: object): void =>
  writePrivate(file, `${JSON.stringify(value, null, 2)}\n`);

export interface Secrets {
  /** Encrypts sign-in cookies and, through a derived key, what people store for MCP servers. */
  signIn: string;
  /** Keys the digests that stand for sessions in the audit log. */
  audit: string;
}

/** Generates them on first use. */
export function loadSecrets(state: State): Secrets {
  if (!fs.existsSync(state.secrets)) {
    writePrivateJson(state.secrets, { signIn: newSecret(), audit: newSecret() });
  }
  const text = fs.readFileSync(state.secrets, "utf8");
  const [, parsed] = attempt(() => JSON.parse(text) as Partial<Secrets>);
  const { signIn, audit } = parsed ?? {};
  if (signIn && audit) return { signIn, audit };
  const message = verbatim(
    `${state.secrets} is damaged. Restore a backup, or delete the file, which signs everyone out.`,
  );
  throw new GatewayError("conflict", message);
}
