import { Mutex } from "async-mutex";
import type { Access } from "../access/access";
import type { Audience } from "../access/audience";
import type { GetConfig } from "../config/schema";
import { budgetOf } from "../context/budget";
import { GatewayError } from "../core/errors";
import { type Phrase, phrase } from "../core/phrase";
import type { Run } from "../core/run";
import { QUEUE_MODES, type Session } from "../core/session";
import { effortOn, requireEffort } from "../models/effort";
import { estimateText } from "../models/estimate";
import type { Models } from "../models/models";
import type { Audit } from "../people/audit";
import type { Controls } from "../runs/controls";
import type { Contexts } from "../runtimes/contexts";
import type { LastModels } from "../sessions/last-model";
import type { Sessions } from "../sessions/sessions";
import type { Command } from "./command";
import {
  compactionReport,
  contextReport,
  pinsReport,
  statusReport,
  verboseReport,
} from "./reports";

interface Dependencies {
  config: GetConfig;
  access: Access;
  audit: Audit;
  sessions: Sessions;
  models: Models;
  lastModels: LastModels;
  contexts: Contexts;
  controls: Controls;
}

function oneOf<T extends string>(text: string, choices: readonly T[]): T {
  const choice = choices.find((each) => each === text.toLowerCase());
  if (!choice)
    throw new GatewayError(
      "bad_request",
      phrase("Choose one of {choices}.", { choices: choices.join(", ") }),
    );
  return choice;
}

/** The commands that work in every session. */
export function sessionCommands(deps: Dependencies): Command[] {
  const { config, access, audit, sessions, models, lastModels, contexts, controls } = deps;
  const pinning = new Mutex();

  /** The model that the first word names, if it does, and the message that follows. */
  function splitRenewal(text: string, askers?: Audience[]): { model?: string; next: string } {
    const [word = ""] = text.split(/\s/, 1);
    const model = word ? models.find(word, askers) : undefined;
    return { model, next: model ? text.slice(word.length).trim() : text };
  }

  const renewal: Omit<Command, "usage" | "description"> = {
    right: "manage",
    renews: true,
    needsNoRoom: true,
    callsModel: (text) => splitRenewal(text).next !== "",
    async run(session, text, { principals }) {
      const { model, next } = splitRenewal(text, (await access.grant(session, principals)).askers);
      const renewed = await controls.reset(session, { model });
      if (model) await lastModels.remember(renewed);
      return {
        reply: phrase("New session started on {model}.", { model: models.of(renewed).ref }),
        next,
      };
    },
  };

  /** Each change is made to the pins as they are by then, so that none undoes another. */
  const changePins = ({ key }: Session, change: (pins: string[]) => string[]): Promise<Phrase> =>
    pinning.runExclusive(async () => {
      const session = await sessions.load(key);
      return pinsReport((await sessions.update(session, { pins: change(session.pins) })).pins);
    });

  async function pin(session: Session, fact: string): Promise<Phrase> {
    if (!fact) return pinsReport(session.pins);
    const { system, tools } = await contexts.breakdown(session);
    const costs = { fixed: system + tools, request: 0 };
    const { ledger } = budgetOf(models.of(session), config().agents.defaults.compaction, costs);
    return changePins(session, (before) => {
      const pins = [...new Set([...before, fact])];
      if (estimateText(pins.join("\n- ")) <= ledger) return pins;
      const message = phrase(
        "Pinned facts can take {ledger} tokens on this model. Shorten this one, or /unpin another.",
        { ledger: Math.max(0, ledger) },
      );
      throw new GatewayError("too_large", message);
    });
  }

  const unpin = (session: Session, text: string): Promise<Phrase> =>
    changePins(session, (before) => {
      const pins = before.filter((fact, i) => text !== String(i + 1) && text !== `"${fact}"`);
      if (pins.length < before.length) return pins;
      const message = phrase("Give a pin's number. {pins}", { pins: pinsReport(pins) });
      throw new GatewayError("bad_request", message);
    });

  async function model(session: Session, name: string, { principals }: Run): Promise<Phrase> {
    const { askers } = await access.grant(session, principals);
    if (!name) {
      const others = models.list(askers).map(({ ref }) => ref);
      return phrase("Model: {model}\nAvailable: {others}", {
        model: models.of(session).ref,
        others: others.join(", "),
      });
    }
    const model = name.toLowerCase() === "default" ? null : models.choose(name, askers);
    const changed = await sessions.update(session, { model });
    await lastModels.remember(changed);
    return phrase("Model: {model}", { model: models.of(changed).ref });
  }

  async function effort(session: Session, text: string): Promise<Phrase> {
    const [model, name] = [models.of(session), text.toLowerCase()];
    if (!name && model.efforts.length > 0) {
      const current = effortOn(model, session.effort) ?? "default";
      return phrase("Effort: {current}\nAvailable: {efforts}", {
        current,
        efforts: model.efforts.join(", "),
      });
    }
    const effort = name === "default" ? null : requireEffort(model, name);
    await sessions.update(session, { effort });
    return phrase("Effort: {name}", { name });
  }

  return [
    { usage: "/new [model] [message]", description: phrase("Start afresh"), ...renewal },
    { usage: "/reset", description: phrase("The same as /new"), ...renewal },
    {
      usage: "/compact [instructions]",
      description: phrase("Condense the conversation now"),
      right: "operate",
      slow: true,
      callsModel: () => true,
      async run(session, text, { principals }, actor) {
        if (actor) await audit.recordAct(actor, session, "compact");
        return compactionReport(await contexts.compact(session, principals, text || undefined));
      },
    },
    {
      usage: "/stop",
      description: phrase("Stop the reply, and drop waiting messages"),
      right: "speak",
      needsNoRoom: true,
      async run({ key }, _text, _run, actor) {
        const stopped = await (actor ? controls.abort(actor, key) : controls.stop(key));
        return stopped ? phrase("Stopped.") : phrase("Nothing was running.");
      },
    },
    {
      usage: "/status",
      description: phrase("Show the model, the context in use and the next reset"),
      right: "speak",
      run: async (session, _, { principals }) =>
        statusReport(config(), session, await contexts.breakdown(session, principals)),
    },
    {
      usage: "/context list",
      description: phrase("Show what the next request is made of"),
      right: "speak",
      run: async (session, _, { principals }) =>
        contextReport(await contexts.breakdown(session, principals)),
    },
    {
      usage: "/model [name|default]",
      description: phrase("Show or switch the model"),
      right: "manage",
      run: model,
    },
    {
      usage: "/effort [level|default]",
      description: phrase("Show or choose how hard the model reasons"),
      right: "manage",
      run: effort,
    },
    {
      usage: "/pin <fact>",
      description: phrase("Keep a fact through every compaction"),
      right: "speak",
      run: pin,
    },
    {
      usage: "/unpin <number>",
      description: phrase("Drop a pinned fact"),
      right: "speak",
      run: unpin,
    },
    {
      usage: "/verbose on|off",
      description: phrase("Announce automatic compactions"),
      right: "manage",
      async run(session, text) {
        const choice = oneOf(text, ["on", "off"]);
        await sessions.update(session, { verbose: choice === "on" });
        return verboseReport(choice === "on");
      },
    },
    {
      usage: `/queue ${QUEUE_MODES.join("|")}`,
      description: phrase("Choose what a message sent during a reply does"),
      right: "manage",
      async run(session, text) {
        const queueMode = oneOf(text, QUEUE_MODES);
        await sessions.update(session, { queueMode });
        return phrase("Queue: {queueMode}", { queueMode });
      },
    },
  ];
}
