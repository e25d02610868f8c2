import type { Budget } from "../spend/budget.ts";
import type { LlmDeps, Question } from "../types.ts";

export interface BatchDeps extends LlmDeps {
  /** The `accept` of the question that was queued with this context. Its value is stored, so it must be JSON. */
  accept(context: unknown, answer: unknown): Promise<ReturnType<Question<unknown>["accept"]>>;
}

export interface Round extends BatchDeps {
  budget: Budget;
  stopping: AbortSignal;
}
