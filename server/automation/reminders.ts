import { randomBytes } from "node:crypto";
import { Mutex } from "async-mutex";
import { requirePersonal } from "../access/account";
import type { Access, Grant } from "../access/access";
import { readableBy } from "../access/review";
import type { GetConfig } from "../config/schema";
import type { Actor } from "../core/actor";
import type { Clock } from "../core/clock";
import { GatewayError } from "../core/errors";
import { type Phrase, phrase, restored, verbatim } from "../core/phrase";
import type { Session } from "../core/session";
import { oneLine } from "../core/text";
import type { Person } from "../store/people";
import type { Reminder } from "../store/reminders";
import type { SessionStores, Tables } from "../store/stores";
import type { NewReminder, ReminderBook } from "../tools/reminders";
import { linkedChat } from "./recipients";
import { localTime, nextRepeat, parseWhen, zoneOf } from "./reminder-times";

/** `key` and `label` are its thread's, and null once the person no longer sees that. */
export type ReminderRow = Omit<Reminder, "personId" | "key" | "problem" | "problemPhrase"> & {
  problem: Phrase | null;
  key: string | null;
  label: string | null;
};

const notFound = (): GatewayError =>
  new GatewayError("not_found", phrase("There is no such reminder."));

function describe({ id, text, cron, channel, nextRunAt, problem }: Reminder, zone: string): string {
  const facts = [
    nextRunAt !== null && `next on ${localTime(nextRunAt, zone)}`,
    cron && `repeats "${cron}"`,
    channel && `also sent to ${channel}`,
    problem && `last problem: ${problem}`,
  ];
  return `${id}: ${oneLine(text, 200)} (${facts.filter(Boolean).join("; ")})`;
}

interface Dependencies {
  config: GetConfig;
  clock: Clock;
  stores: SessionStores;
  tables: Tables<"people" | "senders" | "reminders">;
  access: Access;
}

/** Keeps people's reminders. `ReminderRuns` starts them. */
export class Reminders implements ReminderBook {
  /** Edits and runs each read a reminder and then write it. */
  private readonly lock = new Mutex();
  /** None is due before this, so that a quiet tick asks nothing of the store. */
  private quietUntil = 0;

  constructor(private readonly deps: Dependencies) {}

  async list(actor: Actor): Promise<ReminderRow[]> {
    const { stores, tables } = this.deps;
    const reminders = actor.personId === null ? [] : await tables.reminders.list(actor.personId);
    return Promise.all(
      reminders.map(async ({ personId, key, problem, problemPhrase, ...row }) => {
        const session = await stores.durable.sessions.find(readableBy(actor), key);
        const said = problem === null ? null : restored(problem, problemPhrase);
        return { ...row, problem: said, key: session && key, label: session?.label ?? null };
      }),
    );
  }

  /** A turn that it has started goes on to its end. */
  async end(actor: Actor, id: string): Promise<void> {
    await this.remove(requirePersonal(actor), id);
  }

  /** Repeating reminders keep their time of day. With `ifUnset`, a zone that is stored stays. */
  async setTimeZone(actor: Actor, zone: string, ifUnset = false): Promise<void> {
    const { clock, tables } = this.deps;
    const personId = requirePersonal(actor);
    if (ifUnset && (await this.person(personId)).timeZone !== null) return;
    await this.editing(async () => {
      await tables.people.set(personId, { timeZone: zone });
      for (const { id, cron } of await tables.reminders.list(personId)) {
        if (cron === null) continue;
        await tables.reminders.update(id, { nextRunAt: await nextRepeat(cron, zone, clock.now()) });
      }
    });
  }

  async add(personId: string, session: Session, { text, when, via }: NewReminder): Promise<string> {
    const { config, clock, tables, access } = this.deps;
    const { maxPerPerson, minInterval: gap } = config().cron.reminders;
    await access.requireWriter(session, [{ kind: "person", personId }]);
    const person = await this.person(personId);
    const [zone, now] = [zoneOf(person), clock.now()];
    const channel = via ?? (session.ownerId === personId ? session.route?.channel : null) ?? null;
    if (channel !== null) await linkedChat(this.deps, person, channel);

    const times = await parseWhen(when, { zone, now, gap });
    const id = randomBytes(6).toString("hex");
    const reminder = {
      id,
      personId,
      key: session.key,
      text,
      channel,
      problem: null,
      problemPhrase: null,
      ...times,
    };
    if (await this.editing(() => tables.reminders.add(reminder, maxPerPerson))) {
      return describe(reminder, zone);
    }
    const message = verbatim(
      `A person can have ${maxPerPerson} reminders (cron.reminders.maxPerPerson). End one first.`,
    );
    throw new GatewayError("too_many", message);
  }

  async describe(personId: string, grant: Grant): Promise<string[]> {
    const zone = zoneOf(await this.person(personId));
    const lines = (await this.inReach(personId, grant)).map((each) => describe(each, zone));
    return [`It is now ${localTime(this.deps.clock.now(), zone)}.`, ...lines];
  }

  async cancel(personId: string, grant: Grant, id: string): Promise<void> {
    if (!(await this.inReach(personId, grant)).some((each) => each.id === id)) throw notFound();
    await this.remove(personId, id);
  }

  /**
   * Hands the first reminder that is due to `run`, which returns what went wrong, if anything. False
   * if none was due. However many times one missed while the gateway was down, it runs once.
   */
  async runNext(
    run: (reminder: Reminder & { nextRunAt: number }, person: Person) => Promise<Phrase | null>,
  ): Promise<boolean> {
    const { config, clock, tables } = this.deps;
    if (clock.now() < this.quietUntil) return false;
    return this.lock.runExclusive(async () => {
      const due = await tables.reminders.earliest();
      this.quietUntil = due?.nextRunAt ?? Infinity;
      if (!due || due.nextRunAt > clock.now()) return false;

      const { id, personId, cron } = due;
      const person = await this.person(personId);
      const problem = await run(due, person);
      const after = Math.max(clock.now(), due.nextRunAt + config().cron.reminders.minInterval - 1);
      const nextRunAt = cron === null ? null : await nextRepeat(cron, zoneOf(person), after);
      if (nextRunAt === null && problem === null) await tables.reminders.remove(personId, id);
      else
        await tables.reminders.update(id, {
          nextRunAt,
          problem: problem && String(problem),
          problemPhrase: problem && problem.stored,
        });
      return true;
    });
  }

  /** Where others read along, a turn reaches only the reminders of its own session. */
  private async inReach(personId: string, { session, confined }: Grant): Promise<Reminder[]> {
    const isPrivate = !confined && session.ownerId === personId;
    const all = await this.deps.tables.reminders.list(personId);
    return all.filter(({ key }) => isPrivate || key === session.key);
  }

  private async remove(personId: string, id: string): Promise<void> {
    const { reminders } = this.deps.tables;
    if (!(await this.editing(() => reminders.remove(personId, id)))) throw notFound();
  }

  private async person(id: string): Promise<Person> {
    const person = await this.deps.tables.people.find({ id });
    if (!person) throw new GatewayError("forbidden", phrase("The account no longer exists."));
    return person;
  }

  private editing<T>(work: () => Promise<T>): Promise<T> {
    return this.lock.runExclusive(() => work().finally(() => (this.quietUntil = 0)));
  }
}
