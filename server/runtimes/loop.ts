import { GatewayError } from "../core/errors";
import { type ToolCallBlock, type ToolResultMessage, toolCallsOf } from "../core/messages";
import type { ModelCalls } from "../models/calls";
import type { Model } from "../models/catalog";
import { runCall } from "../tools/tool";
import type { Answer, Runtime, Turn } from "./runtime";
import { Step, type StepDependencies } from "./step";

interface Dependencies extends StepDependencies {
  calls: ModelCalls;
}

/** Tacet's own runtime: it calls the model and runs its tools, until a reply asks for none. */
export class LoopRuntime implements Runtime {
  constructor(private readonly deps: Dependencies) {}

  async run(turn: Turn, ref: string): Promise<Answer> {
    const { config, calls } = this.deps;
    const { history, stream } = turn;
    const { maxSteps } = config().agents.defaults;
    for (; turn.steps < maxSteps; turn.steps++) {
      const answer = await new Step(this.deps, turn, ref, calls).run();
      const toolCalls = toolCallsOf(answer.reply);
      if (toolCalls.length === 0) return answer;

      await history.add(answer.reply, answer.target);
      stream.drop();
      for (const call of toolCalls) {
        await history.refresh();
        await history.add(await this.callTool(turn, call, answer.target.model), answer.target);
      }
      await history.refresh();
    }
    const message = `The turn was stopped after ${maxSteps} model calls (agents.defaults.maxSteps). Send a message to let it go on.`;
    throw new GatewayError("too_many", message);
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
