import { Mutex } from "async-mutex";
import { union, without } from "es-toolkit";
import type { Access } from "../../access/access";
import { agentsFor } from "../../access/agents";
import { audienceOfPerson, isOpenTo } from "../../access/audience";
import { principalOf } from "../../access/principals";
import type { ConfigFile } from "../../config/file";
import type { GetConfig } from "../../config/schema";
import { type Actor, isAdmin } from "../../core/actor";
import { hasTool, serverChoiceId } from "../../core/agent";
import { GatewayError } from "../../core/errors";
import { LIMITS } from "../../core/limits";
import { phrase } from "../../core/phrase";
import { IN_PLACE, type Sessions } from "../../sessions/sessions";
import type { Tables } from "../../store/stores";
import type { Definition, McpCatalog } from "../../tools/mcp/catalog";
import { type McpServers, personOf } from "../../tools/mcp/servers";
import type { Callback, McpSignIns } from "../../tools/mcp/sign-ins";
import { writtenOf } from "./edits";
import { type LinkState, type OfferedServer, type ServerRow, offeredRow, serverRow } from "./rows";

/** The page that an authorization server sends the browser back to. */
const CALLBACK_PATH = "/settings/connections";

interface Dependencies {
  config: GetConfig;
  configFile: ConfigFile;
  tables: Tables<"mcp" | "agents">;
  access: Access;
  sessions: Sessions;
  catalog: McpCatalog;
  mcpSignIns: McpSignIns;
  mcp: McpServers;
}

/** What people do with the MCP servers that are open to them: see, test, sign in and switch them. */
export class McpUse {
  private readonly switching = new Mutex();

  constructor(private readonly deps: Dependencies) {}

  /** Nobody sees another person's own servers, not even an admin. */
  async visibleTo(actor: Actor): Promise<Definition[]> {
    const { catalog } = this.deps;
    const audience = audienceOfPerson(actor);
    return [
      ...catalog.shared().filter(({ config }) => isOpenTo(audience, config)),
      ...(actor.personId === null ? [] : await catalog.ownedBy(actor.personId)),
    ];
  }

  async get(actor: Actor, id: string): Promise<Definition> {
    const server = (await this.visibleTo(actor)).find((each) => each.id === id);
    if (!server) throw new GatewayError("not_found", phrase("There is no such MCP server."));
    return server;
  }

  async list(actor: Actor): Promise<ServerRow[]> {
    return Promise.all((await this.visibleTo(actor)).map((server) => this.row(actor, server)));
  }

  async test(actor: Actor, id: string): Promise<ServerRow> {
    const server = await this.usable(actor, id);
    await (await this.deps.mcp.link(server, actor.personId))?.test();
    return this.row(actor, server);
  }

  /** `origin` is where the person's browser has the gateway, unless `gateway.publicUrl` says. */
  async signIn(actor: Actor, id: string, origin: string): Promise<string> {
    const { config, mcpSignIns } = this.deps;
    const server = await this.usable(actor, id);
    if (!server.config.oauth)
      throw new GatewayError("bad_request", phrase("This server has no sign-in."));
    const redirectUrl = new URL(CALLBACK_PATH, config().gateway.publicUrl ?? origin).href;
    return mcpSignIns.begin(requirePerson(actor), server, redirectUrl);
  }

  async finishSignIn(actor: Actor, callback: Callback): Promise<ServerRow> {
    const { id } = await this.deps.mcpSignIns.finish(requirePerson(actor), callback);
    await this.disconnect(actor, id);
    return this.test(actor, id);
  }

  /** Also from a server that is no longer open to them. */
  async signOut(actor: Actor, id: string): Promise<void> {
    await this.deps.tables.mcp.removeSignIns(id, requirePerson(actor));
    await this.disconnect(actor, id);
  }

  /** The servers that the actor's turns get in a thread or, without a key, in a new one. */
  async offered(
    actor: Actor,
    { key, agentId }: { key?: string; agentId?: string },
  ): Promise<OfferedServer[]> {
    const { access, sessions, catalog } = this.deps;
    const session = key === undefined ? undefined : await sessions.get(actor, key);
    const grant = session && (await access.grant(session, [principalOf(actor)]));
    const audiences = [audienceOfPerson(actor), ...(grant?.audiences ?? [])];
    const personId = grant ? personOf(grant) : actor.personId;
    const agent = grant?.agent ?? agentsFor(this.deps, actor).find(({ id }) => id === agentId);
    const servers = (await catalog.openTo(audiences, personId)).filter(
      ({ name }) => !agent || hasTool(agent, serverChoiceId(name)),
    );
    const rows = servers.map(async (server) => {
      const isOff = grant?.host.serversOff?.includes(server.name);
      return { ...offeredRow(server, await this.stateOf(actor, server)), on: !isOff };
    });
    return Promise.all(rows);
  }

  switch(actor: Actor, key: string, name: string, on: boolean): Promise<void> {
    const { sessions } = this.deps;
    return this.switching.runExclusive(async () => {
      const session = await sessions.get(actor, key, "manage");
      const before = session.serversOff ?? [];
      const serversOff = on ? without(before, name) : union(before, [name]);
      if (serversOff.length > LIMITS.serversOff) {
        throw new GatewayError(
          "too_many",
          phrase("{serversOff} servers are off here already.", { serversOff: LIMITS.serversOff }),
        );
      }
      await sessions.update(session, { serversOff, ...IN_PLACE });
    });
  }

  private async usable(actor: Actor, id: string): Promise<Definition> {
    const server = await this.get(actor, id);
    if (server.ownerId === null || this.deps.config().mcp.ownServers.enabled) return server;
    throw new GatewayError("forbidden", phrase("An admin has switched people's own servers off."));
  }

  private async row(actor: Actor, server: Definition): Promise<ServerRow> {
    const manages = server.ownerId !== null || isAdmin(actor);
    const written = manages ? writtenOf(this.deps.configFile, server) : undefined;
    return serverRow(server, await this.stateOf(actor, server), written);
  }

  private async stateOf({ personId }: Actor, server: Definition): Promise<LinkState> {
    const { mcp, mcpSignIns } = this.deps;
    const signedIn = server.config.oauth
      ? personId !== null && (await mcpSignIns.isSignedIn(personId, server))
      : null;
    const link = mcp.find(server, personId);
    return { signedIn, status: link?.status ?? { state: "unused" }, listed: link?.knownTools };
  }

  private disconnect({ personId }: Actor, id: string): Promise<void> {
    return this.deps.mcp.stop((link) => link.server.id === id && link.personId === personId);
  }
}

function requirePerson({ personId }: Actor): string {
  if (personId !== null) return personId;
  throw new GatewayError("bad_request", phrase("The command line has no account to sign in with."));
}
