import type { Task } from "@vigie/records";
import type { PageState } from "./decide-reading.ts";
import type { Job } from "./job.ts";
import type { Document } from "./model/prompt.ts";
import type { Result } from "./model/result.ts";
import type { Memory } from "./state/memory.ts";

/** What reading one page can draw on. */
export interface PageContext {
  job: Job;
  state: PageState | undefined;
  memory: Memory;
  /** One result for each document, in order. */
  ask(task: Task, documents: Document[]): Promise<Result[]>;
}
