import { Mutex } from "async-mutex";
import { GatewayError } from "../core/errors";
import { type Message, inputTokensOf, isHumanMessage } from "../core/messages";
import type { Session } from "../core/session";
import { formatCount } from "../core/text";
import type { Model } from "../models/catalog";
import type { Spending } from "../models/spending";
import type { Base } from "../store/base";
import type { UsageRow } from "../store/usage";

const FLUSH_MS = 5000;
const DAY_MS = 86_400_000;

export interface UsageReport {
  /** Every day of the period, oldest first. */
  days: string[];
  rows: (Omit<UsageRow, "personId"> & { person: string })[];
}

const dayOf = (time: number): string => new Date(time).toISOString().slice(0, 10);

function costOf({ price }: Model, usage: Spending["usage"]): number {
  if (!price) return 0;
  const { input, output, cacheRead = input, cacheWrite = input } = price;
  const cached = usage.cacheRead * cacheRead + usage.cacheWrite * cacheWrite;
  return (usage.input * input + usage.output * output + cached) / 1_000_000;
}

/** The session's owner or, where the team writes together, whoever asked last. */
function payerOf(
  session: Pick<Session, "ownerId" | "visibility">,
  messages: Message[],
): string | null {
  const author = session.visibility === "team" && messages.findLast(isHumanMessage)?.author?.id;
  // A sender on a chat platform, or the command line, has an id that is no person's.
  return author && /^[\da-f-]{36}$/.test(author) ? author : session.ownerId;
}

/** Tokens and cost per person, model and day (UTC). Sums wait in memory, so that no turn writes. */
export class Usage {
  private pending = new Map<string, UsageRow>();
  private timer?: NodeJS.Timeout;
  private readonly writing = new Mutex();

  constructor(private readonly base: Base) {}

  readonly count = ({ session, messages, model, usage }: Spending): void => {
    this.hold({
      personId: payerOf(session, messages) ?? "",
      day: dayOf(this.base.clock.now()),
      model: model.ref,
      input: inputTokensOf(usage),
      output: usage.output,
      cost: costOf(model, usage),
    });
  };

  /** A failed write keeps its sums for the next. */
  flush(): Promise<void> {
    return this.writing.runExclusive(async () => {
      const rows = [...this.pending.values()];
      clearTimeout(this.timer);
      [this.pending, this.timer] = [new Map<string, UsageRow>(), undefined];
      if (rows.length === 0) return;
      await this.base.stores.durable.usage.add(rows).catch((err: unknown) => {
        this.base.log.error({ err }, "usage not stored");
        for (const row of rows) this.hold(row);
      });
    });
  }

  /** Refuses a turn once the person who would pay for it has used up their month. */
  async requireRoom(session: Session, message: Message): Promise<void> {
    const id = payerOf(session, [message]);
    const person = id ? await this.base.stores.durable.people.find({ id }) : null;
    if (!person || person.monthlyTokens === null) return;
    if (((await this.thisMonth(person.id)).get(person.id) ?? 0) < person.monthlyTokens) return;
    throw new GatewayError(
      "too_many",
      `${person.username} has used this month's limit of ${formatCount(person.monthlyTokens)} tokens. An admin can raise it; otherwise it renews on the 1st (UTC).`,
    );
  }

  /** Tokens by person's id. */
  async thisMonth(personId?: string): Promise<Map<string, number>> {
    const totals = new Map<string, number>();
    for (const row of await this.since(`${dayOf(this.base.clock.now()).slice(0, 8)}01`, personId)) {
      totals.set(row.personId, (totals.get(row.personId) ?? 0) + row.input + row.output);
    }
    return totals;
  }

  /** The last `length` days, for one person or for everyone. */
  async report(length: number, personId?: string): Promise<UsageReport> {
    const first = this.base.clock.now() - (length - 1) * DAY_MS;
    const people = await this.base.stores.durable.people.list();
    const names = new Map(people.map(({ id, username }) => [id, username]));
    return {
      days: Array.from({ length }, (_, i) => dayOf(first + i * DAY_MS)),
      rows: (await this.since(dayOf(first), personId)).map(({ personId: id, ...row }) => ({
        ...row,
        person: id ? (names.get(id) ?? "(erased)") : "(channels and automation)",
      })),
    };
  }

  private async since(day: string, personId?: string): Promise<UsageRow[]> {
    await this.flush();
    return this.base.stores.durable.usage.since(day, personId);
  }

  private hold(row: UsageRow): void {
    const id = `${row.personId} ${row.day} ${row.model}`;
    const { input = 0, output = 0, cost = 0 } = this.pending.get(id) ?? {};
    const sums = { input: input + row.input, output: output + row.output, cost: cost + row.cost };
    this.pending.set(id, { ...row, ...sums });
    this.timer ??= setTimeout(() => void this.flush(), FLUSH_MS).unref();
  }
}
