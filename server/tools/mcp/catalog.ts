import JSON5 from "json5";
import { type Audience, isOpenTo } from "../../access/audience";
import type { GetConfig } from "../../config/schema";
import { type McpServerConfig, mcpServer } from "../../config/tools";
import type { Sealer } from "../../core/sealed";
import type { Tables } from "../../store/stores";

/** A server of the configuration, or one that a person added for themselves. */
export interface Definition {
  /** The name or, for a person's own server, `<personId>/<name>`. */
  id: string;
  name: string;
  ownerId: string | null;
  config: McpServerConfig;
  /** A person's own server in JSON5, as its entry in the configuration would be written. */
  text?: string;
}

interface Dependencies {
  config: GetConfig;
  tables: Tables<"mcp">;
  sealer: Sealer;
}

/** Which MCP servers there are, and for whom. */
export class McpCatalog {
  constructor(private readonly deps: Dependencies) {}

  shared(): Definition[] {
    const servers = Object.entries(this.deps.config().mcp.servers);
    return servers.map(([name, config]) => ({ id: name, name, ownerId: null, config }));
  }

  async ownedBy(ownerId: string): Promise<Definition[]> {
    const { tables, sealer } = this.deps;
    return (await tables.mcp.serversOf(ownerId)).flatMap(({ name, sealed }) => {
      const text = sealer.open(sealed, [ownerId, name]);
      if (text === null) return [];
      const config = mcpServer.parse(JSON5.parse(text));
      return { id: `${ownerId}/${name}`, name, ownerId, config, text };
    });
  }

  /** Its headers and its address can hold secrets, so all of it is sealed. */
  saveOwn(ownerId: string, name: string, text: string): Promise<void> {
    const { tables, sealer } = this.deps;
    return tables.mcp.saveServer(ownerId, name, sealer.seal(text, [ownerId, name]));
  }

  /**
   * The servers for a turn that these audiences steer. `personId` is given where the turn is one
   * person's alone. Their own server then takes the place of a shared one of the same name.
   */
  async openTo(audiences: Audience[], personId: string | null): Promise<Definition[]> {
    const { enabled } = this.deps.config().mcp.ownServers;
    const own = enabled && personId !== null ? await this.ownedBy(personId) : [];
    const shared = this.shared().filter(
      ({ name, config }) =>
        audiences.every((audience) => isOpenTo(audience, config)) &&
        (personId !== null || !config.oauth) &&
        !own.some((each) => each.name === name),
    );
    return [...shared, ...own];
  }
}
