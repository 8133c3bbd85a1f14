import type { Access, Grant } from "../access/access";
import { usualPrincipals } from "../access/principals";
import type { State } from "../config/state";
import { type Breakdown, breakDown } from "../context/breakdown";
import type { Compactor } from "../context/compaction/compactor";
import type { Outcome } from "../context/compaction/request";
import type { Target } from "../context/derive";
import { readActive } from "../context/history";
import { type Recalled, type RememberDependencies, remember } from "../context/remember";
import { systemPromptParts } from "../context/system-prompt";
import type { Clock } from "../core/clock";
import { thenRest } from "../core/pace";
import type { Principals } from "../core/run";
import type { Session } from "../core/session";
import type { Model } from "../models/catalog";
import { effortOn } from "../models/effort";
import { steadyWindow } from "../models/estimate";
import type { Models } from "../models/models";
import { readerOf } from "../models/native-compaction";
import type { Tool } from "../tools/tool";
import type { ToolSets } from "../tools/tool-sets";

interface Dependencies extends RememberDependencies {
  state: State;
  clock: Clock;
  access: Access;
  models: Models;
  toolSets: ToolSets;
  compactor: Compactor;
}

/** Brings together what a request is built for: the model, the system prompt and the tools. */
export class Contexts {
  constructor(private readonly deps: Dependencies) {}

  async target(
    session: Session,
    principals: Principals,
    model: Model = this.deps.models.of(session),
  ): Promise<Target> {
    const { config, access } = this.deps;
    const grant = await access.grant(session, principals);
    const parts = await systemPromptParts(this.deps, grant, steadyWindow(model), model.runtime);
    const preamble = { parts, tools: await this.tools(grant, model) };
    const { contextPruning: pruning, compaction } = config().agents.defaults;
    const effort = effortOn(model, session.effort) ?? undefined;
    const reader = compaction.native ? readerOf(model) : undefined;
    return { model, preamble, pruning, effort, reader };
  }

  /** Another runtime brings its own. */
  async tools(grant: Grant, model: Model): Promise<Tool[]> {
    return model.runtime === "loop" ? this.deps.toolSets.of(grant, steadyWindow(model)) : [];
  }

  /** What the person's other conversations say about their message, where that is switched on. */
  async recall(
    session: Session,
    principals: Principals,
    text: string,
    signal: AbortSignal,
  ): Promise<Recalled | undefined> {
    const { access, models } = this.deps;
    const grant = await access.grant(session, principals);
    return remember(this.deps, grant, text, steadyWindow(models.of(session)), signal);
  }

  async breakdown(session: Session, principals = usualPrincipals(session)): Promise<Breakdown> {
    const { config, stores } = this.deps;
    const active = await readActive(stores.of(session.key), session);
    const target = await this.target(session, principals);
    return thenRest(() => breakDown(active, target, config().agents.defaults.compaction));
  }

  /** Begins to replace a summary that went with a forgotten message, and does not wait for that. */
  async rewriteSummary(session: Session, principals: Principals): Promise<void> {
    const target = await this.target(session, usualPrincipals(session));
    void this.deps.compactor.suggest(session, { reason: "forgetting", target, principals });
  }

  /** On request. Whoever asks pays, and the result is sized for the session's usual turns. */
  async compact(session: Session, principals: Principals, instructions?: string): Promise<Outcome> {
    const target = await this.target(session, usualPrincipals(session));
    return this.deps.compactor.force(session, {
      reason: "manual",
      target,
      principals,
      instructions,
    });
  }
}
