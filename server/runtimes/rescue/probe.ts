import { type Target, deriveContext } from "../../context/derive";
import type { ActiveHistory } from "../../context/history";
import type { ModelSettings } from "../../core/client";
import type { Clock } from "../../core/clock";
import { type NoticeEntry, messageEntry } from "../../core/entries";
import { userMessage } from "../../core/messages";
import { type ModelError, requireAnswer } from "../../models/failure";
import type { Completer } from "../../models/request";
import { isAccepted } from "../../models/retries";
import type { Notice } from "../../sessions/sessions";
import type { Turn } from "../runtime";
import type { Part } from "./parts";

interface Dependencies {
  clock: Clock;
  /** One that gives a request no effect of its own. */
  completer: Completer;
}

/** Repeats a failed request with changes, to see whether it fails in the same way. */
export class Probe {
  constructor(
    private readonly deps: Dependencies,
    private readonly turn: Turn,
    private readonly target: Target,
    private readonly error: ModelError,
    private readonly maxTokens: number,
  ) {}

  asItIs(settings?: ModelSettings): Promise<boolean> {
    return this.passes(this.turn.history.active, settings);
  }

  with(notice: Notice): Promise<boolean> {
    return this.passes(this.noting(notice));
  }

  /** As the next turn would send it, since a provider may judge the newest message by other rules. */
  without(parts: Part[]): Promise<boolean> {
    const active = this.noting({ text: "", omits: parts.map(({ id }) => id) });
    const next = {
      ...messageEntry(userMessage("Go on."), this.deps.clock.now()),
      seq: active.lastSeq + 1,
    };
    return this.passes({ ...active, entries: [...active.entries, next] });
  }

  private noting(notice: Notice): ActiveHistory {
    const { active } = this.turn.history;
    const entry: NoticeEntry = { type: "notice", id: "", timestamp: 0, level: "info", ...notice };
    return { ...active, notices: [...active.notices, entry] };
  }

  private passes(active: ActiveHistory, settings?: ModelSettings): Promise<boolean> {
    const { history, principals, signal, client } = this.turn;
    const { maxTokens, error } = this;
    const model = { ...this.target.model, forms: error.forms };
    const { request } = deriveContext(active, { ...this.target, model });
    const changed = { ...request, sampling: client?.sampling, maxTokens, ...settings };
    const options = { session: history.session, principals, signal, skipsDiagnosis: true };
    return isAccepted(
      signal,
      async () => requireAnswer(model, await this.deps.completer.complete(model, changed, options)),
      error.kind,
    );
  }
}
