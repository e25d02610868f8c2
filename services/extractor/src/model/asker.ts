import type { Delivery } from "@vigie/bus";
import type { Llm } from "@vigie/llm";
import type { Job } from "../job.ts";
import type { PageContext } from "../page-context.ts";
import type { Waiting } from "../waiting.ts";
import { all, askDocuments, type Errand } from "./ask-documents.ts";
import { batcher, isShort } from "./batcher.ts";

/** Returns, for a page in hand, the function that gets its documents read: short ones in company, others alone. */
export function asker(
  llm: Llm,
  waiting: Waiting,
): (job: Job, delivery: Pick<Delivery, "occupy" | "stopping">) => PageContext["ask"] {
  const inCompany = batcher((errands) => askDocuments(llm, errands));

  return (job, { occupy, stopping }) =>
    (task, documents) =>
      waiting.during(job, "a model's answer", (onWait) => {
        // A page takes as many slots as it has requests under way, so a long one does not make this replica hoard.
        const slots = documents.map(() => 1);
        const errands = documents.map((document): Errand => ({ job, task, document, onWait, signal: stopping }));
        let taken = slots.length;
        if (taken > 1) occupy(taken);
        const results = errands.flatMap((errand, index) => {
          if (!isShort(errand)) return askDocuments(llm, [errand]);
          return inCompany(errand, (share) => {
            taken += share - (slots[index] ?? 0);
            slots[index] = share;
            occupy(taken);
          });
        });
        return all(results);
      });
}
