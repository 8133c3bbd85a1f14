import fs from "node:fs";
import { dirname } from "node:path";
import { isDeepStrictEqual } from "node:util";
import get from "es-toolkit/compat/get";
import { LRUCache } from "lru-cache";
import { GatewayError, codeOf } from "../core/errors";
import type { ConfigEvent } from "../core/events";
import { phrase } from "../core/phrase";
import { type Edit, editText } from "./edit";
import { type Environment, parseConfig, parseConfigText, readConfigText } from "./load";
import type { Config, GetConfig } from "./schema";
import { writePrivate } from "./state";

const POLL_MS = 500;

/** The configuration in force, and the file that it comes from. */
export class ConfigFile {
  /** Why the file as it now stands is not in force. */
  problem: string | null = null;
  private readonly listeners = new Set<(event: ConfigEvent) => void>();
  private text: string;
  private config: Config;
  /** JSON5 is slow to parse, and one change reads the same text several times. */
  private readonly parsed = new LRUCache<string, { value: unknown }>({
    max: 2,
    memoMethod: (text) => ({ value: parseConfigText(text, this.path) }),
  });

  /** Throws if the file is not valid. */
  constructor(
    readonly path: string,
    readonly env: Environment,
  ) {
    this.text = readConfigText(path);
    this.config = this.check(this.text);
  }

  readonly current: GetConfig = () => this.config;

  /** Calls the listener whenever a new configuration is in force. */
  onChange(listener: (event: ConfigEvent) => void): void {
    this.listeners.add(listener);
  }

  /** What is in force as it was written: `${NAME}` is not expanded, and no default is filled in. */
  written(): unknown {
    return this.parse(this.text);
  }

  /** The configuration that these edits would give. Nothing changes. */
  preview(edits: Edit[]): Config {
    return this.check(editText(this.text, edits));
  }

  /** Makes all of the edits and puts them in force, unless the result is not valid or `guard` throws. */
  edit(edits: Edit[], guard?: (config: Config) => void): void {
    const before = readConfigText(this.path);
    this.parse(before);
    const text = editText(before, edits);
    const config = this.check(text);
    guard?.(config);
    try {
      fs.mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
      writePrivate(fs.existsSync(this.path) ? fs.realpathSync(this.path) : this.path, text);
    } catch (cause) {
      const message = phrase(
        "Cannot write {path} ({cause}). Make it writable, or edit it by hand.",
        { path: this.path, cause: codeOf(cause) },
      );
      throw new GatewayError("conflict", message, { cause });
    }
    this.adopt(text, config);
  }

  /** Puts the file in force if it is valid, and sets `problem` if not. */
  reload(): void {
    try {
      const text = readConfigText(this.path);
      // Editors empty or remove a file while saving it, and the defaults may allow more.
      if (!text.trim() && this.text.trim()) {
        throw new Error(`${this.path} is missing or empty. For the defaults, write {} in it.`);
      }
      this.adopt(text, text === this.text ? this.config : this.check(text));
    } catch (error) {
      this.problem = (error as Error).message;
    }
  }

  /** Reloads whenever the file changes. Polling also sees through links, renames and mounts. */
  watch(onProblem: (problem: string) => void): () => void {
    const reload = (): void => {
      this.reload();
      if (this.problem) onProblem(this.problem);
    };
    fs.watchFile(this.path, { interval: POLL_MS, persistent: false }, reload);
    reload();
    return () => fs.unwatchFile(this.path, reload);
  }

  private check(text: string): Config {
    return parseConfig(this.parse(text), this.env, this.path);
  }

  private parse(text: string): unknown {
    return structuredClone(this.parsed.memo(text).value);
  }

  private adopt(text: string, config: Config): void {
    this.problem = null;
    if (text === this.text) return;
    const before = this.config;
    [this.text, this.config] = [text, config];
    const changed = (path: string): boolean =>
      !isDeepStrictEqual(get(before, path), get(config, path));
    for (const listener of this.listeners) listener({ changed });
  }
}
