import { Access } from "./access/access";
import { IncognitoQuota } from "./access/incognito";
import { Reach } from "./access/reach";
import { Unlocks } from "./access/unlocks";
import { UsageMeter } from "./access/usage";
import { WriteGate } from "./access/write-gate";
import { BackupSchedule } from "./admin/backup/schedule";
import { ChannelGroups } from "./admin/channels/groups";
import { ChannelSetup } from "./admin/channels/setup";
import { Erasure } from "./admin/erase";
import { McpSetup } from "./admin/mcp/setup";
import { McpUse } from "./admin/mcp/use";
import { Metrics } from "./admin/metrics";
import { ModelSetup } from "./admin/models/setup";
import { SignInSetup } from "./admin/sign-in/setup";
import { Tracing } from "./admin/tracing";
import { WebSetup } from "./admin/web";
import { Agents } from "./agents/agents";
import { AgentDirectory } from "./agents/directory";
import { Automation } from "./automation/automation";
import { Cron } from "./automation/cron";
import { Dispatcher } from "./automation/dispatcher";
import { Heartbeat } from "./automation/heartbeat";
import { Hooks } from "./automation/hooks";
import { ReminderRuns } from "./automation/reminder-runs";
import { Reminders } from "./automation/reminders";
import { ApiSessions } from "./channels/api-sessions";
import { Channels } from "./channels/channels";
import { channelCommands } from "./channels/commands";
import { Completions } from "./channels/completions";
import { Destinations } from "./channels/destination";
import { InboundRouter } from "./channels/inbound";
import { languageOn } from "./channels/language";
import { MainSessions } from "./channels/main-session";
import { relayNotices } from "./channels/notices";
import { Pairing } from "./channels/pairing";
import { SeenGroups } from "./channels/seen-groups";
import { Welcomes } from "./channels/welcomes";
import { Chat } from "./commands/chat";
import { commandTable } from "./commands/command";
import { Revisions } from "./commands/revisions";
import { CommandRunner } from "./commands/runner";
import { sessionCommands } from "./commands/session-commands";
import type { ConfigFile } from "./config/file";
import type { Environment } from "./config/load";
import { type State, loadSecrets } from "./config/state";
import { Compactor } from "./context/compaction/compactor";
import { SummaryWriter } from "./context/compaction/writer";
import { Engines } from "./context/engines/engines";
import { HistoryCache } from "./context/history-cache";
import type { Clock } from "./core/clock";
import { createEvents } from "./core/events";
import type { Log } from "./core/log";
import { Sealer } from "./core/sealed";
import { Files } from "./files/files";
import { Parser } from "./files/parser";
import { Uploads } from "./files/uploads";
import { Imports } from "./import/imports";
import { OwnImports } from "./import/own-imports";
import { Feeds } from "./live/feeds";
import { Bin } from "./maintenance/bin";
import { Holds } from "./maintenance/holds";
import { Maintenance } from "./maintenance/maintenance";
import { Retention } from "./maintenance/retention";
import { MemoryEditor } from "./memory/editor";
import { ProviderSearch } from "./memory/providers/search";
import { MemorySync } from "./memory/providers/sync";
import { removeWorkspacesWithThreads } from "./memory/workspaces";
import { ModelCalls } from "./models/calls";
import { Models } from "./models/models";
import { CallOutcomes } from "./models/outcomes";
import { Transcriber } from "./models/transcriber";
import { Audit } from "./people/audit";
import { Credentials } from "./people/credentials";
import { Groups } from "./people/groups";
import { Invitations } from "./people/invitations";
import { SingleSignOn } from "./people/oidc";
import { PasswordResets } from "./people/password-resets";
import { People } from "./people/people";
import { SignIns } from "./people/sign-ins";
import { Tokens } from "./people/tokens";
import { TwoStep } from "./people/two-step";
import { PluginCalls } from "./plugins/calls";
import { Plugins } from "./plugins/plugins";
import { Forgetting } from "./privacy/forgetting";
import { OwnData } from "./privacy/own-data";
import { Flagger } from "./review/flagger";
import { Ratings } from "./review/ratings";
import { Reviews } from "./review/reviews";
import { Approvals } from "./runs/approvals";
import { Controls } from "./runs/controls";
import { Decisions } from "./runs/decisions";
import { Delegations } from "./runs/delegation";
import { Inbox } from "./runs/inbox";
import { Lanes } from "./runs/lanes";
import { Openings } from "./runs/openings";
import { Runs } from "./runs/runs";
import { Worker } from "./runs/worker";
import { AcpClient } from "./runtimes/acp/client";
import { Processes } from "./runtimes/acp/processes";
import { Agent } from "./runtimes/agent";
import { CodexClient } from "./runtimes/codex/client";
import { byRuntime } from "./runtimes/completers";
import { Contexts } from "./runtimes/contexts";
import { LoopRuntime } from "./runtimes/loop";
import { ProgramRuntime } from "./runtimes/programs/runtime";
import { TurnReader } from "./runtimes/turns/reader";
import { Sandbox } from "./sandbox/sandbox";
import { MessageSearch } from "./search/message-search";
import { Copies } from "./sessions/copies";
import { Directory } from "./sessions/directory";
import { Endings } from "./sessions/endings";
import { Folders } from "./sessions/folders";
import { History } from "./sessions/history";
import { IncognitoChoices } from "./sessions/incognito";
import { LastModels } from "./sessions/last-model";
import { SessionFiles } from "./sessions/session-files";
import { Sessions } from "./sessions/sessions";
import { SessionSettings } from "./sessions/settings";
import { settleTitles } from "./sessions/title-upgrade";
import { TitleWriter } from "./sessions/title-writer";
import { Versions } from "./sessions/versions";
import { refuseLostStore } from "./store/presence";
import { openStores } from "./store/stores";
import { McpCatalog } from "./tools/mcp/catalog";
import { McpServers } from "./tools/mcp/servers";
import { McpSignIns } from "./tools/mcp/sign-ins";
import { MemoryFlush } from "./tools/memory-flush";
import { ToolSets } from "./tools/tool-sets";

const EXPIRY_CHECK_MS = 60_000;

interface GatewayOptions {
  state: State;
  clock: Clock;
  log: Log;
  configFile: ConfigFile;
  /** Where predefined providers find their keys, and the sandbox its PATH. */
  env: Environment;
}

// Each step is given all that the steps before it built, and adds what later ones or the doors need.
// A service takes from that what its `Dependencies` name.

type After<Step extends (before: never) => unknown> = Awaited<ReturnType<Step>>;

async function withStores(options: GatewayOptions) {
  const { state, log, configFile } = options;
  const events = createEvents(log);
  configFile.onChange((event) => events.config.emit(event));
  refuseLostStore(state);
  const stores = await openStores(state.database);
  const secrets = loadSecrets(state);
  const tables = stores.durable;
  await tables.files.releaseAll();
  await tables.staging.purge(await tables.staging.abandoned());
  await tables.indexRebuild.restore();
  await settleTitles(tables);
  return { ...options, config: configFile.current, events, stores, tables, secrets };
}

function withRules(deps: After<typeof withStores>) {
  const usage = new UsageMeter(deps);
  const quota = new IncognitoQuota(deps);
  return {
    ...deps,
    usage,
    quota,
    gate: new WriteGate(),
    access: new Access({ ...deps, usage, quota }),
    unlocks: new Unlocks(deps),
    reach: new Reach(deps),
  };
}

async function withModels(deps: After<typeof withRules>) {
  const plugins = new Plugins(deps);
  await plugins.load();
  const pluginCalls = new PluginCalls(deps);
  const models = new Models(deps);
  await models.load();
  const outcomes = new CallOutcomes(deps.clock);
  const calls = new ModelCalls({ ...deps, models, outcomes });
  const lastModels = new LastModels({ ...deps, models });
  return { ...deps, plugins, pluginCalls, models, outcomes, calls, lastModels };
}

function withPeople(before: After<typeof withModels>) {
  const audit = new Audit({ ...before, secret: before.secrets.audit });
  const people = new People({ ...before, audit });
  const deps = { ...before, audit, people, sealer: new Sealer(before.secrets.signIn) };
  const groups = new Groups(deps);
  const tokens = new Tokens(deps);
  const signIns = new SignIns(deps);
  const twoStep = new TwoStep(deps);
  const invitations = new Invitations(deps);
  const resets = new PasswordResets(deps);
  const built = { ...deps, groups, tokens, signIns, twoStep, invitations, resets };
  return { ...built, credentials: new Credentials(built), singleSignOn: new SingleSignOn(built) };
}

function withFiles(deps: After<typeof withPeople>) {
  const parser = new Parser();
  return {
    ...deps,
    parser,
    uploads: new Uploads({ ...deps, parser }),
    files: new Files({ ...deps, parser }),
    sandbox: new Sandbox(deps),
  };
}

function withSessions(before: After<typeof withFiles>) {
  const deps = { ...before, sessions: new Sessions(before) };
  const history = new History(deps);
  const endings = new Endings(deps);
  return {
    ...deps,
    history,
    endings,
    settings: new SessionSettings(deps),
    directory: new Directory(deps),
    sessionFiles: new SessionFiles({ ...deps, history }),
    copies: new Copies({ ...deps, endings }),
    incognito: new IncognitoChoices(deps),
    versions: new Versions(deps),
    folders: new Folders(deps),
    search: new MessageSearch(deps),
  };
}

function withMemory(before: After<typeof withSessions>) {
  const deps = { ...before, memorySync: new MemorySync(before) };
  removeWorkspacesWithThreads(deps);
  return { ...deps, providerSearch: new ProviderSearch(deps), memory: new MemoryEditor(deps) };
}

function withTools(deps: After<typeof withMemory>) {
  const reminders = new Reminders(deps);
  const catalog = new McpCatalog(deps);
  const mcpSignIns = new McpSignIns(deps);
  const mcp = new McpServers({ ...deps, catalog, signIns: mcpSignIns });
  const toolSets = new ToolSets({ ...deps, mcp, reminders });
  const agentDirectory = new AgentDirectory(deps);
  const agents = new Agents({ ...deps, toolSets, agentDirectory });
  return { ...deps, reminders, catalog, mcpSignIns, mcp, toolSets, agentDirectory, agents };
}

function withTurns(before: After<typeof withTools>) {
  const codex = new CodexClient(before);
  const processes = new Processes(before);
  const acp = new AcpClient({ ...before, processes });
  const deps = { ...before, processes, completer: byRuntime({ loop: before.calls, codex, acp }) };
  const titles = new TitleWriter(deps);
  const writer = new SummaryWriter(deps);
  const flush = new MemoryFlush(deps);
  const engines = new Engines(deps);
  const compactor = new Compactor({ ...deps, engines, writer, flush });
  const contexts = new Contexts({ ...deps, compactor });
  const step = { ...deps, compactor, contexts, engines };
  const runtimes = {
    loop: new LoopRuntime(step),
    codex: new ProgramRuntime(step, codex),
    acp: new ProgramRuntime(step, acp),
  };
  const agent = new Agent({ ...step, histories: new HistoryCache(deps), runtimes });
  return { ...deps, titles, compactor, contexts, engines, agent, turns: new TurnReader(deps) };
}

function withRuns(before: After<typeof withTurns>) {
  const lanes = new Lanes(before);
  const runs = new Runs({ ...before, lanes, languageOn: (route) => languageOn(before, route) });
  const deps = { ...before, lanes, runs };
  const inbox = new Inbox(deps);
  const controls = new Controls(deps);
  const openings = new Openings({ ...deps, controls });
  const delegations = new Delegations({ ...deps, inbox, controls });
  const approvals = new Approvals(deps);
  const decisions = new Decisions({ ...deps, approvals });
  new Worker({ ...deps, openings, delegations, approvals }).start();
  return { ...deps, inbox, controls, openings, approvals, decisions, feeds: new Feeds(deps) };
}

function withCommands(deps: After<typeof withRuns>) {
  const pairing = new Pairing(deps);
  const commands = commandTable([...sessionCommands(deps), ...channelCommands(deps, pairing)]);
  const chat = new Chat({ ...deps, commands, runner: new CommandRunner(deps) });
  return { ...deps, pairing, commands, chat, revisions: new Revisions(deps) };
}

function withChannels(deps: After<typeof withCommands>) {
  const mains = new MainSessions(deps);
  const destinations = new Destinations(deps);
  const seenGroups = new SeenGroups(deps);
  const router = new InboundRouter({ ...deps, seenGroups, destinations, mains });
  const channels = new Channels({ ...deps, transcriber: new Transcriber(deps), router });
  const welcomes = new Welcomes({ ...deps, channels });
  relayNotices({ ...deps, outbox: channels.outbox });
  const completions = new Completions({ ...deps, apiSessions: new ApiSessions(deps) });
  return { ...deps, mains, seenGroups, channels, welcomes, completions };
}

function withAutomation(deps: After<typeof withChannels>) {
  const dispatcher = new Dispatcher(deps);
  const heartbeat = new Heartbeat(deps);
  const cron = new Cron({ ...deps, dispatcher, heartbeat });
  const hooks = new Hooks({ ...deps, dispatcher, heartbeat });
  const reminderRuns = new ReminderRuns(deps);
  const automation = new Automation({ ...deps, cron, heartbeat, reminderRuns });
  return { ...deps, cron, hooks, automation };
}

function withUpkeep(deps: After<typeof withAutomation>) {
  const bin = new Bin(deps);
  const maintenance = new Maintenance({ ...deps, bin });
  const imports = new Imports({ ...deps, store: deps.tables, bin });
  const ownImports = new OwnImports({ ...deps, imports });
  return {
    ...deps,
    bin,
    maintenance,
    imports,
    ownImports,
    holds: new Holds(deps),
    retention: new Retention(deps),
    erasure: new Erasure({ ...deps, ownImports }),
    forgetting: new Forgetting(deps),
    ownData: new OwnData(deps),
  };
}

async function withAdministration(deps: After<typeof withUpkeep>) {
  new Flagger(deps).start();
  const mcpUse = new McpUse(deps);
  const backups = new BackupSchedule(deps);
  await backups.load();
  return {
    ...deps,
    mcpUse,
    backups,
    ratings: new Ratings(deps),
    reviews: new Reviews(deps),
    modelSetup: new ModelSetup(deps),
    mcpSetup: new McpSetup({ ...deps, mcpUse }),
    channelSetup: new ChannelSetup({ ...deps, connections: deps.channels.connections }),
    channelGroups: new ChannelGroups(deps),
    signInSetup: new SignInSetup(deps),
    webSetup: new WebSetup(deps),
    tracing: new Tracing(deps),
    metrics: new Metrics(deps),
  };
}

/** Builds every service once, each after those that it uses. */
const assemble = (options: GatewayOptions) =>
  withStores(options)
    .then(withRules)
    .then(withModels)
    .then(withPeople)
    .then(withFiles)
    .then(withSessions)
    .then(withMemory)
    .then(withTools)
    .then(withTurns)
    .then(withRuns)
    .then(withCommands)
    .then(withChannels)
    .then(withAutomation)
    .then(withUpkeep)
    .then(withAdministration);

export interface Gateway extends After<typeof assemble> {
  /** The address that it listens on, once it does. */
  bind?: string;
  /** Begins the work that nobody asks for. A command run without a server leaves this out. */
  start(): Promise<void>;
  /** Running turns get `graceMs` to finish. The rest go on at the next start. */
  close(graceMs?: number, disconnect?: () => void): Promise<void>;
}

/** The caller holds the state directory's lock. */
export async function createGateway(options: GatewayOptions): Promise<Gateway> {
  const services = await assemble(options);
  const { configFile, log, stores, signIns, usage, mcp, compactor } = services;
  const { inbox, controls, channels, automation, maintenance } = services;
  let unwatch: (() => void) | undefined;
  let expiry: NodeJS.Timeout | undefined;

  return {
    ...services,

    async start() {
      await Promise.all([stores.durable.warmUp(), stores.memory.warmUp()]);
      unwatch = configFile.watch((problem) => log.error({ problem }, "configuration not applied"));
      // Tries bubblewrap in the background, so that the first turn need not wait for that.
      void services.sandbox.isEnabled();
      await inbox.resume();
      await channels.start();
      services.welcomes.start();
      automation.start();
      maintenance.start();
      expiry = setInterval(() => {
        services.uploads.removeExpired();
        const chores = [
          controls.endIdleIncognito(),
          stores.durable.removeUnusedFiles(),
          stores.memory.removeUnusedFiles(),
          mcp.closeIdle(),
          services.pairing.removeExpired(),
          services.memorySync.forgetStale(),
          signIns.removeExpired(),
          services.backups.tick(),
        ];
        for (const chore of chores)
          chore.catch((err: unknown) => log.error({ err }, "expiry failed"));
      }, EXPIRY_CHECK_MS);
    },

    async close(graceMs = 0, disconnect) {
      unwatch?.();
      clearInterval(expiry);
      await services.backups.stop();
      await services.ownImports.close();
      await maintenance.stop();
      await automation.stop();
      services.approvals.suspend();
      await inbox.drain(graceMs);
      await channels.stop();
      await services.welcomes.stop();
      await services.titles.close();
      await compactor.close();
      await services.memorySync.close();
      services.parser.close();
      await services.processes.close();
      await mcp.stop();
      await usage.flush();
      await services.tracing.close();
      // Clients stay for the last replies, and go before a closed store could fail their requests.
      disconnect?.();
      await Promise.all([stores.durable.close(), stores.memory.close()]);
    },
  };
}
