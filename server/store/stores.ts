import { isIncognito } from "../core/keys";
import { AgentTable } from "./agents";
import { ApprovalTable } from "./approvals";
import { AuditTable } from "./audit";
import { BinTable } from "./bin";
import { BoundaryTable } from "./boundaries";
import { CronJobTable } from "./cron-jobs";
import { type Database, IN_MEMORY, openDatabase } from "./database";
import { DeliveryTable } from "./deliveries";
import { FeedbackTable } from "./feedback";
import { FlagTable } from "./flags";
import { FilingTable, FolderTable } from "./folders";
import { ForgettingTable } from "./forgetting";
import { GroupTable } from "./groups";
import { FileTable, removeUnusedFiles } from "./files";
import { HeldMessageTable } from "./held-messages";
import { HoldTable } from "./holds";
import { ImportTable } from "./imports";
import { IndexRebuild } from "./index-rebuild";
import { InvitationTable } from "./invitations";
import { McpTable } from "./mcp";
import { MemoryDocumentTable } from "./memory-documents";
import { ModelFormsTable } from "./model-forms";
import { PathTable } from "./paths";
import { PeopleTable } from "./people";
import { ReminderTable } from "./reminders";
import { RowCache } from "./row-cache";
import { RunTable } from "./runs";
import { schemaOf } from "./schema-copy";
import { SearchIndex } from "./search-index";
import { SeenGroupTable } from "./seen-groups";
import { SenderTable } from "./senders";
import { SessionTable } from "./sessions";
import { SignInTable } from "./sign-ins";
import { StagingTable } from "./staging";
import { SystemEventTable } from "./system-events";
import { TranscriptTable } from "./transcripts";
import { TurnTable } from "./turns";
import { MaintenanceTable } from "./maintenance";
import { UsageTable } from "./usage";

/** All that belongs to a session. The same code runs on the file and in memory. */
export class SessionStore {
  readonly sessions: SessionTable;
  readonly transcripts: TranscriptTable;
  readonly staging: StagingTable;
  readonly paths: PathTable;
  readonly boundaries: BoundaryTable;
  readonly turns: TurnTable;
  readonly files: FileTable;
  readonly runs: RunTable;
  readonly approvals: ApprovalTable;
  readonly flags: FlagTable;
  readonly feedback: FeedbackTable;
  readonly filings: FilingTable;
  readonly systemEvents: SystemEventTable;
  readonly index: SearchIndex;
  readonly forgetting: ForgettingTable;

  constructor(
    protected readonly db: Database,
    incognito: boolean,
  ) {
    this.sessions = new SessionTable(db, incognito);
    this.transcripts = new TranscriptTable(db);
    this.staging = new StagingTable(db);
    this.paths = new PathTable(db);
    this.boundaries = new BoundaryTable(db);
    this.turns = new TurnTable(db);
    this.files = new FileTable(db);
    this.runs = new RunTable(db);
    this.approvals = new ApprovalTable(db);
    this.flags = new FlagTable(db);
    this.feedback = new FeedbackTable(db);
    this.filings = new FilingTable(db);
    this.systemEvents = new SystemEventTable(db);
    this.index = new SearchIndex(db);
    this.forgetting = new ForgettingTable(db);
  }

  removeUnusedFiles(): Promise<void> {
    return removeUnusedFiles(this.db);
  }

  /** Loads Prisma's query compiler now, so that no request has to wait for that. */
  warmUp(): Promise<void> {
    return this.db.$connect();
  }

  close(): Promise<void> {
    return this.db.close();
  }
}

/** The store on disk. It also holds all that belongs to no session. */
export class DurableStore extends SessionStore {
  readonly people: PeopleTable;
  readonly groups: GroupTable;
  readonly agents: AgentTable;
  readonly holds: HoldTable;
  readonly bin: BinTable;
  readonly signIns: SignInTable;
  readonly invitations: InvitationTable;
  readonly usage: UsageTable;
  readonly audit: AuditTable;
  readonly imports: ImportTable;
  readonly indexRebuild: IndexRebuild;
  readonly senders: SenderTable;
  readonly heldMessages: HeldMessageTable;
  readonly seenGroups: SeenGroupTable;
  readonly deliveries: DeliveryTable;
  readonly cronJobs: CronJobTable;
  readonly reminders: ReminderTable;
  readonly folders: FolderTable;
  readonly mcp: McpTable;
  readonly memoryDocuments: MemoryDocumentTable;
  readonly modelForms: ModelFormsTable;
  readonly maintenance: MaintenanceTable;

  constructor(db: Database) {
    super(db, false);
    const accounts = new RowCache();
    this.people = new PeopleTable(db, accounts);
    this.groups = new GroupTable(db);
    this.agents = new AgentTable(db);
    this.holds = new HoldTable(db);
    this.bin = new BinTable(db, this.holds);
    this.signIns = new SignInTable(db, accounts);
    this.invitations = new InvitationTable(db);
    this.usage = new UsageTable(db);
    this.audit = new AuditTable(db);
    this.imports = new ImportTable(db);
    this.indexRebuild = new IndexRebuild(db);
    this.senders = new SenderTable(db);
    this.heldMessages = new HeldMessageTable(db);
    this.seenGroups = new SeenGroupTable(db);
    this.deliveries = new DeliveryTable(db);
    this.cronJobs = new CronJobTable(db);
    this.reminders = new ReminderTable(db);
    this.folders = new FolderTable(db);
    this.mcp = new McpTable(db);
    this.memoryDocuments = new MemoryDocumentTable(db);
    this.modelForms = new ModelFormsTable(db);
    this.maintenance = new MaintenanceTable(db);
  }

  /** Takes deleted text off the disk. False if that has to wait until a reader has gone. */
  scrub(): Promise<boolean> {
    return this.db.wal.empty();
  }

  /** As observed so far. It runs no statement, so it also answers for a damaged store. */
  condition(): { isDamaged: boolean; isScrubOverdue: boolean } {
    return { isDamaged: this.db.lock.isDamaged, isScrubOverdue: this.db.wal.isOverdue };
  }
}

/** The tables of the durable store that a service uses, beside those of sessions. */
export type Tables<Name extends keyof DurableStore> = Pick<DurableStore, Name>;

export interface SessionStores {
  durable: SessionStore;
  memory: SessionStore;
  /** The only place where incognito chooses a store. */
  of(key: string): SessionStore;
}

export interface Stores extends SessionStores {
  durable: DurableStore;
}

export async function openStores(file: string): Promise<Stores> {
  const onDisk = await openDatabase(file);
  const durable = new DurableStore(onDisk);
  await Promise.all([durable.groups.load(), durable.agents.load(), durable.holds.load()]);
  const memory = new SessionStore(await openDatabase(IN_MEMORY, [await schemaOf(onDisk)]), true);
  return { durable, memory, of: (key) => (isIncognito(key) ? memory : durable) };
}
