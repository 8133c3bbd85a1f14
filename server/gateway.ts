import { ModelSetup } from "./admin/model-setup";
import { Imports } from "./import/imports";
import { Metrics } from "./admin/metrics";
import { Agent } from "./runtimes/agent";
import { Contexts } from "./runtimes/contexts";
import { Automation } from "./automation/automation";
import { Channels } from "./channels/channels";
import { Chat } from "./commands/chat";
import { createCommands } from "./commands/commands";
import { Completions } from "./channels/completions";
import { Controls } from "./runs/controls";
import { Feeds } from "./live/feeds";
import { Lanes } from "./runs/lanes";
import { Subagents } from "./runs/subagents";
import { Turns } from "./runs/turns";
import { Compactor } from "./context/compaction/compactor";
import { SummaryWriter } from "./context/compaction/writer";
import type { ConfigFile } from "./config/file";
import type { Environment } from "./config/load";
import { type Secrets, loadSecrets } from "./config/state";
import { createEvents } from "./core/events";
import { MemoryEditor } from "./memory/editor";
import { removeWorkspacesWithThreads } from "./memory/workspaces";
import { Maintenance } from "./maintenance/maintenance";
import { Models } from "./models/models";
import type { Spending } from "./models/spending";
import { Audit } from "./people/audit";
import { Invitations } from "./people/invitations";
import { People } from "./people/people";
import { SignIn } from "./people/sign-in";
import { Tokens } from "./people/tokens";
import { Usage } from "./access/usage";
import { Plugins } from "./plugins/plugins";
import { Finder } from "./search/finder";
import { Copies } from "./sessions/copies";
import { Directory } from "./sessions/directory";
import { Endings } from "./sessions/endings";
import { History } from "./sessions/history";
import { Sessions } from "./sessions/sessions";
import type { Base } from "./store/base";
import { openStores } from "./store/stores";
import { codexAdmission } from "./tools/codex";
import type { Delegates } from "./tools/delegate";
import { createEquip } from "./tools/tool-sets";
import { MemoryFlush } from "./tools/memory-flush";
import { McpServers } from "./tools/mcp";
import { Reaches } from "./tools/reach";
import { remember } from "./context/remember";

const EXPIRY_CHECK_MS = 60_000;

export interface GatewayOptions extends Pick<Base, "state" | "clock" | "log"> {
  configFile: ConfigFile;
  /** Where predefined providers find their keys. */
  env: Environment;
}

export interface Gateway extends Base {
  configFile: ConfigFile;
  /** The address that it listens on, once it does. */
  bind?: string;
  secrets: Secrets;
  audit: Audit;
  people: People;
  tokens: Tokens;
  signIn: SignIn;
  invitations: Invitations;
  usage: Usage;
  modelSetup: ModelSetup;
  metrics: Metrics;
  models: Models;
  sessions: Sessions;
  directory: Directory;
  history: History;
  copies: Copies;
  finder: Finder;
  memory: MemoryEditor;
  compactor: Compactor;
  contexts: Contexts;
  controls: Controls;
  chat: Chat;
  completions: Completions;
  feeds: Feeds;
  imports: Imports;
  channels: Channels;
  automation: Automation;
  maintenance: Maintenance;
  /** Begins the work that nobody asks for. A command run without a server leaves this out. */
  start(): Promise<void>;
  /** Running turns get `graceMs` to finish. The rest go on at the next start. */
  close(graceMs?: number): Promise<void>;
}

/** Builds every service once. The caller holds the state directory's lock. */
export async function createGateway({
  env,
  configFile,
  ...options
}: GatewayOptions): Promise<Gateway> {
  const { state, log } = options;
  const secrets = loadSecrets(state);
  const stores = await openStores(state.database);
  const base: Base = { ...options, config: configFile.current, stores, events: createEvents(log) };
  configFile.onChange = (event) => base.events.config.emit(event);
  await stores.durable.transcripts.purge(await stores.durable.transcripts.abandoned());

  const plugins = new Plugins(base);
  await plugins.load();
  const usage = new Usage(base);
  const reaches = new Reaches(base);
  const metrics = new Metrics(base);
  const count = (spending: Spending): void => {
    usage.count(spending);
    metrics.countTokens(spending);
  };
  const models = new Models(base, env, count, codexAdmission(base.config, reaches));
  const audit = new Audit(base, secrets.audit);
  const people = new People(base, audit);
  const tokens = new Tokens(base, people, audit);
  const signIn = new SignIn(base, people, audit);

  const sessions = new Sessions(base, models, audit);
  const directory = new Directory(base, people, models);
  const history = new History(base, sessions, audit);
  const copies = new Copies(base, sessions, history);
  const endings = new Endings(base, sessions);

  removeWorkspacesWithThreads(base);
  const mcp = new McpServers(base);
  const delegates: Delegates = {
    submit: (session, message) => chat.submit(session, { message }),
    spawn: (...order) => subagents.spawn(...order),
  };
  const equip = createEquip(base, { models, reaches, mcp, delegates });
  const flush = new MemoryFlush(base, models, sessions, reaches).run;

  const writer = new SummaryWriter(base, models, plugins);
  const compactor = new Compactor({ base, sessions, plugins, writer, flush });
  const contexts = new Contexts(base, models, compactor, equip, remember.bind(null, base));
  const agent = new Agent({ base, sessions, models, compactor, contexts });

  const turns = new Turns(base, sessions, endings, compactor, agent);
  const lanes = new Lanes(base, turns.take);
  const controls = new Controls(base, { sessions, endings, copies, compactor, lanes, audit });
  const commands = createCommands({ base, sessions, models, contexts, controls });
  const chat = new Chat(base, sessions, lanes, turns, usage, commands);
  const subagents = new Subagents(base, { sessions, models, chat, controls });
  const feeds = new Feeds(base, { sessions, directory, audit, lanes, agent, compactor });
  const imports = new Imports(base, configFile);
  const channels = new Channels(base, { sessions, chat, controls, audit });
  const automation = new Automation(base, {
    sessions,
    models,
    audit,
    chat,
    lanes,
    controls,
    channels,
  });
  const maintenance = new Maintenance(base, controls, audit);

  let unwatch: (() => void) | undefined;
  let expiry: NodeJS.Timeout | undefined;
  return {
    ...base,
    configFile,
    secrets,
    audit,
    people,
    tokens,
    signIn,
    invitations: new Invitations(base, people, audit),
    usage,
    modelSetup: new ModelSetup(base, configFile, env, models, audit),
    metrics,
    models,
    sessions,
    directory,
    history,
    copies,
    finder: new Finder(base, sessions, audit),
    memory: new MemoryEditor(base, audit),
    compactor,
    contexts,
    controls,
    chat,
    completions: new Completions(base, { sessions, chat, controls }),
    feeds,
    imports,
    channels,
    automation,
    maintenance,

    async start() {
      unwatch = configFile.watch((problem) => log.error({ problem }, "configuration not applied"));
      await subagents.markLost();
      await automation.start();
      await chat.resume();
      await channels.start();
      maintenance.start();
      expiry = setInterval(() => {
        controls.endIdleIncognito().catch((err: unknown) => log.error({ err }, "expiry failed"));
      }, EXPIRY_CHECK_MS);
    },

    async close(graceMs = 0) {
      unwatch?.();
      clearInterval(expiry);
      await maintenance.stop();
      await automation.stopAround(() => lanes.drain(graceMs));
      await channels.stop();
      await compactor.close();
      await mcp.stop();
      await usage.flush();
      await Promise.all([stores.durable.close(), stores.memory.close()]);
    },
  };
}
