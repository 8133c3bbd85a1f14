import type { Contexts } from "../runtimes/contexts";
import { budgetOf } from "../context/budget";
import { GatewayError } from "../core/errors";
import { QUEUE_MODES, type Session } from "../core/session";
import { estimateText } from "../models/estimate";
import type { Models } from "../models/models";
import type { Right } from "../access/rights";
import type { Sessions } from "../sessions/sessions";
import type { Base } from "../store/base";
import type { Run } from "../store/runs";
import type { Controls } from "../runs/controls";
import { compactionReport, contextReport, pinsReport, statusReport } from "./reports";

export interface Command {
  /** How it is typed, from the slash on. */
  usage: string;
  description: string;
  right: Right;
  /** It can take minutes, so the sender is not kept waiting. */
  slow?: boolean;
  /** It starts a new session itself, so a reset that is due would only leave an empty one behind. */
  renews?: boolean;
  /** `next` is text to send as a message afterwards. */
  run(session: Session, text: string, run: Run): Promise<string | { reply: string; next: string }>;
}

export interface CommandServices {
  base: Base;
  sessions: Sessions;
  models: Models;
  contexts: Contexts;
  controls: Controls;
}

/** In any letter case, and with Telegram's `@botname`. */
export function parseCommand(message: string): { name: string; text: string } | undefined {
  const [typed, name] = /^\s*\/([\w-]+)(?:@\w+)?:?(?:\s+|$)/.exec(message) ?? [];
  if (typed === undefined || name === undefined) return undefined;
  const [, channel] = /^dock[-_](.*)/i.exec(name) ?? [];
  if (channel !== undefined) return { name: "dock", text: channel };
  return { name: name.toLowerCase(), text: message.slice(typed.length).trim() };
}

function oneOf<T extends string>(text: string, choices: readonly T[]): T {
  const choice = choices.find((each) => each === text.toLowerCase());
  if (!choice) throw new GatewayError("bad_request", `Choose one of ${choices.join(", ")}.`);
  return choice;
}

export function createCommands(services: CommandServices): Map<string, Command> {
  const { base, sessions, models, contexts, controls } = services;

  const renew: Command["run"] = async (session, text) => {
    const [word = ""] = text.split(/\s/, 1);
    const model = word ? models.find(word) : undefined;
    const renewed = await controls.reset(session, { model });
    const next = model ? text.slice(word.length).trim() : text;
    return { reply: `New session started on ${models.of(renewed).ref}.`, next };
  };
  const renewal = { right: "manage", renews: true, run: renew } as const;

  async function pin(session: Session, fact: string): Promise<string> {
    if (!fact) return pinsReport(session.pins);
    const pins = [...new Set([...session.pins, fact])];
    const { system, tools } = await contexts.breakdown(session);
    const demand = { fixed: system + tools, request: 0 };
    const { ledger } = budgetOf(
      models.of(session),
      base.config().agents.defaults.compaction,
      demand,
    );
    if (estimateText(pins.join("\n- ")) > ledger) {
      const message = `Pinned facts can take ${Math.max(0, ledger)} tokens on this model. Shorten this one, or /unpin another.`;
      throw new GatewayError("too_large", message);
    }
    return pinsReport((await sessions.update(session, { pins })).pins);
  }

  async function unpin(session: Session, text: string): Promise<string> {
    const pins = session.pins.filter((_, i) => String(i + 1) !== text);
    if (pins.length === session.pins.length) {
      throw new GatewayError("bad_request", `Give a pin's number. ${pinsReport(pins)}`);
    }
    return pinsReport((await sessions.update(session, { pins })).pins);
  }

  async function model(session: Session, name: string): Promise<string> {
    if (!name) {
      const others = models.list().map(({ ref }) => ref);
      return `Model: ${models.of(session).ref}\nAvailable: ${others.join(", ")}`;
    }
    const model = name.toLowerCase() === "default" ? null : models.choose(name);
    return `Model: ${models.of(await sessions.update(session, { model })).ref}`;
  }

  const list: Command[] = [
    { usage: "/new [model] [message]", description: "Start afresh", ...renewal },
    { usage: "/reset", description: "The same as /new", ...renewal },
    {
      usage: "/compact [instructions]",
      description: "Condense the conversation now",
      right: "operate",
      slow: true,
      run: async (session, text) =>
        compactionReport(await contexts.compact(session, text || undefined)),
    },
    {
      usage: "/stop",
      description: "Stop the reply, and drop waiting messages",
      right: "speak",
      run: async ({ key }) => ((await controls.stop(key)) ? "Stopped." : "Nothing was running."),
    },
    {
      usage: "/status",
      description: "Show the model, the context in use and the next reset",
      right: "speak",
      run: async (session) =>
        statusReport(base.config(), session, await contexts.breakdown(session)),
    },
    {
      usage: "/context list",
      description: "Show what the next request is made of",
      right: "speak",
      run: async (session) => contextReport(await contexts.breakdown(session)),
    },
    {
      usage: "/model [name|default]",
      description: "Show or switch the model",
      right: "manage",
      run: model,
    },
    {
      usage: "/pin <fact>",
      description: "Keep a fact through every compaction",
      right: "speak",
      run: pin,
    },
    { usage: "/unpin <number>", description: "Drop a pinned fact", right: "speak", run: unpin },
    {
      usage: "/verbose on|off",
      description: "Announce automatic compactions",
      right: "manage",
      async run(session, text) {
        const choice = oneOf(text, ["on", "off"]);
        await sessions.update(session, { verbose: choice === "on" });
        return `Verbose: ${choice}`;
      },
    },
    {
      usage: `/queue ${QUEUE_MODES.join("|")}`,
      description: "Choose what a message sent during a reply does",
      right: "manage",
      async run(session, text) {
        const queueMode = oneOf(text, QUEUE_MODES);
        await sessions.update(session, { queueMode });
        return `Queue: ${queueMode}`;
      },
    },
    {
      usage: "/help",
      description: "List the commands",
      right: "speak",
      run: () =>
        Promise.resolve(
          [...commands.values()].map((c) => `${c.usage}: ${c.description}`).join("\n"),
        ),
    },
  ];
  const commands = new Map(
    list.map((command) => [parseCommand(command.usage)?.name ?? "", command]),
  );
  return commands;
}
