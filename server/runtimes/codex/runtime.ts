import type { Candidate } from "../../models/fallback";
import type { Answer, Runtime, Turn } from "../runtime";
import { Step, type StepDependencies } from "../step";
import type { CodexClient } from "./client";

interface Dependencies extends StepDependencies {
  codex: CodexClient;
}

/** Codex runs its own loop with its own tools, so a whole turn is one step here. */
export class CodexRuntime implements Runtime {
  constructor(private readonly deps: Dependencies) {}

  advance(turn: Turn, model: Candidate): Promise<Answer> {
    return new Step(this.deps, turn, model, this.deps.codex.withShell).run();
  }
}
