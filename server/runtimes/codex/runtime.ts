import type { Answer, Runtime, Turn } from "../runtime";
import { Step, type StepDependencies } from "../step";
import type { CodexClient } from "./client";

interface Dependencies extends StepDependencies {
  codex: CodexClient;
}

/** Codex runs its own loop with its own tools, so a whole turn is one step here. */
export class CodexRuntime implements Runtime {
  constructor(private readonly deps: Dependencies) {}

  run(turn: Turn, ref: string): Promise<Answer> {
    return new Step(this.deps, turn, ref, this.deps.codex.withShell).run();
  }
}
