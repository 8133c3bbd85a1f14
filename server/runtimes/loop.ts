import { isClientCall } from "../core/client";
import { type ToolCallBlock, type ToolResultMessage, toolCallsOf } from "../core/messages";
import type { ModelCalls } from "../models/calls";
import type { Model } from "../models/catalog";
import type { Candidate } from "../models/fallback";
import { runCall } from "../tools/tool";
import { answerFor } from "./client-answer";
import type { Answer, Runtime, Turn } from "./runtime";
import { Step, type StepDependencies } from "./step";

interface Dependencies extends StepDependencies {
  calls: ModelCalls;
}

/** Tacet's own runtime: it calls the model and runs its tools, until a reply asks for none. */
export class LoopRuntime implements Runtime {
  constructor(private readonly deps: Dependencies) {}

  async advance(turn: Turn, model: Candidate): Promise<Answer | undefined> {
    const { history, stream, repeats } = turn;
    const answer = answerFor(turn, await new Step(this.deps, turn, model, this.deps.calls).run());
    const { reply, target } = answer;
    const toolCalls = toolCallsOf(reply);
    if (toolCalls.length === 0) return answer;

    await history.add(reply, target);
    stream.drop();
    const own = toolCalls.filter((call) => !isClientCall(turn.client, call));
    for (const call of own) {
      await history.refresh();
      await history.add(
        repeats.review(call, await this.callTool(turn, call, target.model)),
        target,
      );
      repeats.requireProgress();
    }
    await history.refresh();
    return own.length < toolCalls.length ? { ...answer, isStored: true } : undefined;
  }

  /** Rights are looked up for each call, so that sharing or a demotion applies in mid-turn. */
  private async callTool(
    turn: Turn,
    call: ToolCallBlock,
    model: Model,
  ): Promise<ToolResultMessage> {
    const { log, access, contexts } = this.deps;
    const { principals, signal, delegation } = turn;
    const { session } = turn.history;
    await access.requireWriter(session, principals);
    const grant = await access.grant(session, principals);
    const context = { session, grant, delegation, signal, window: model.window / model.rate };
    return runCall(await contexts.tools(grant, model), call, context, log);
  }
}
