import fs from "node:fs";
import os from "node:os";
import path from "node:path";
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
  archives(agentId: string): string;
}

/** Creates the state directory if it is missing. */
export function openState(env: Environment): State {
  const dir = path.resolve(env.TACET_STATE_DIR || path.join(os.homedir(), ".tacet"));
  fs.mkdirSync(dir, { recursive: true, mode: 0o700 });
  return {
    dir,
    config: path.resolve(env.TACET_CONFIG_PATH || path.join(dir, "tacet.json")),
    database: path.join(dir, "tacet.sqlite"),
    lock: path.join(dir, "gateway.lock"),
    connection: path.join(dir, "gateway.json"),
    secrets: path.join(dir, "secrets.json"),
    importHold: path.join(dir, "import-hold"),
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
  /** Encrypts sign-in cookies. */
  signIn: string;
  /** Keys the digests that stand for sessions in the audit log. */
  audit: string;
}

/** Generates them on first use. */
export function loadSecrets(state: State): Secrets {
  if (!fs.existsSync(state.secrets)) {
    writePrivateJson(state.secrets, { signIn: newSecret(), audit: newSecret() });
  }
  return JSON.parse(fs.readFileSync(state.secrets, "utf8")) as Secrets;
}
