import { isClientCall } from "../core/client";
import { toolCallsOf } from "../core/messages";
import type { ModelCalls } from "../models/calls";
import type { Candidate } from "../models/fallback";
import { answerFor } from "./client-answer";
import type { Answer, Runtime, Turn } from "./runtime";
import { Step, type StepDependencies } from "./step";
import { ToolCalls } from "./tool-calls";

interface Dependencies extends StepDependencies {
  calls: ModelCalls;
}

/** Tacet's own runtime: it calls the model and runs its tools, until a reply asks for none. */
export class LoopRuntime implements Runtime {
  constructor(private readonly deps: Dependencies) {}

  async advance(turn: Turn, model: Candidate): Promise<Answer | undefined> {
    const { history, stream } = turn;
    const answer = answerFor(turn, await new Step(this.deps, turn, model, this.deps.calls).run());
    const { reply, target } = answer;
    const toolCalls = toolCallsOf(reply);
    if (toolCalls.length === 0) return answer;

    await history.add(reply, target);
    stream.drop();
    const own = toolCalls.filter((call) => !isClientCall(turn.client, call));
    await new ToolCalls(this.deps, turn).run(own, target);
    return own.length < toolCalls.length ? { ...answer, isStored: true } : undefined;
  }
}
