import { type Config, taskSchema, UsageError } from "@vigie/contracts";
import { EVENTS } from "../record.ts";
import type { Task } from "../types.ts";
import { customTask } from "./custom-task.ts";
import { eventsTask } from "./events-task.ts";

const built = new WeakMap<Config["tasks"], Map<string, Task>>();

export function taskOf({ tasks }: Pick<Config, "tasks">, name: string): Task {
  const known = built.get(tasks) ?? new Map<string, Task>();
  built.set(tasks, known);
  const task = known.get(name) ?? buildTask(tasks, name);
  known.set(name, task);
  return task;
}

function buildTask(tasks: Config["tasks"], name: string): Task {
  const config = Object.hasOwn(tasks, name) ? tasks[name] : undefined;
  if (name === EVENTS) return eventsTask(config ?? taskSchema.parse({}));
  if (!config) throw new UsageError(`No task is named "${name}"; define it under tasks.`);
  return customTask(name, config);
}
