import { isEqual } from "es-toolkit";
import get from "es-toolkit/compat/get";
import { type Edit, requireLiteral } from "../config/edit";
import type { ConfigFile } from "../config/file";
import type { WebSearchConfig } from "../config/tools";
import type { Actor } from "../core/actor";
import type { Link } from "../core/messages";
import type { Audit } from "../people/audit";
import { searchWeb } from "../tools/web/search";

const KEYS = {
  fetch: "fetch.enabled",
  allowHosts: "fetch.allowHosts",
  search: "search.enabled",
  provider: "search.provider",
  searxngUrl: "search.searxng.baseUrl",
  braveKey: "search.brave.apiKey",
};

/** What is left out stays as it is. */
export interface WebForm {
  fetch?: boolean;
  allowHosts?: string[];
  search?: boolean;
  provider?: WebSearchConfig["provider"];
  searxngUrl?: string;
  braveKey?: string;
}

export interface WebSettings extends Required<Omit<WebForm, "braveKey">> {
  hasBraveKey: boolean;
}

interface Dependencies {
  configFile: ConfigFile;
  audit: Audit;
}

/** Sets the web tools up from the browser. */
export class WebSetup {
  constructor(private readonly deps: Dependencies) {}

  /** Text is as it was written, so that nothing from the environment reaches a browser. */
  settings(): WebSettings {
    const { configFile } = this.deps;
    const { fetch, search } = configFile.current().tools.web;
    const written = (key: string): unknown => get(configFile.written(), `tools.web.${key}`);
    return {
      fetch: fetch.enabled,
      allowHosts: (written(KEYS.allowHosts) ?? []) as string[],
      search: search.enabled,
      provider: search.provider,
      searxngUrl: (written(KEYS.searxngUrl) ?? "") as string,
      hasBraveKey: search.brave.apiKey !== undefined,
    };
  }

  async save(actor: Actor, form: WebForm): Promise<WebSettings> {
    this.deps.configFile.edit(this.editsOf(form));
    await this.deps.audit.record(actor, "web.change", null);
    return this.settings();
  }

  /** Searches as the form would have it, and changes nothing. */
  async test(form: WebForm, signal: AbortSignal): Promise<Link[]> {
    const { tools } = this.deps.configFile.preview(this.editsOf({ ...form, search: true }));
    return searchWeb(tools.web.search, "weather", signal);
  }

  private editsOf(form: WebForm): Edit[] {
    const before: WebForm = this.settings();
    const edits = (Object.keys(KEYS) as (keyof WebForm)[])
      .filter((field) => form[field] !== undefined && !isEqual(form[field], before[field]))
      .map((field) => ({
        path: `tools.web.${KEYS[field]}`.split("."),
        value: form[field] === "" ? undefined : form[field],
      }));
    requireLiteral(edits);
    return edits;
  }
}
