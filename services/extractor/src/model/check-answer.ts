import type { RawRecord, Task } from "@vigie/records";
import { z } from "zod";
import { documentId } from "./prompt.ts";

export type Checked = { records: RawRecord[]; dropped: string[] } | { problem: string };

const envelopeSchema = z.object({ documents: z.array(z.unknown()) });
const entrySchema = z.object({ id: z.string(), records: z.array(z.unknown()) });

/**
 * A schema guarantees an answer's shape, not that each document was answered once. Returns one finding for each
 * document sent: an id that was never sent is dropped, and of a repeated one the first usable entry counts.
 */
export function checkAnswer(answer: unknown, task: Task, count: number): Checked[] {
  const envelope = envelopeSchema.safeParse(answer);
  const entries = (envelope.data?.documents ?? []).flatMap((entry) => entrySchema.safeParse(entry).data ?? []);
  const absent = envelope.success ? "the answer left this document out" : "the answer has no list of documents";
  return Array.from({ length: count }, (_, index) => {
    const checked = entries.filter(({ id }) => id === documentId(index)).map(({ records }) => task.validate(records));
    return checked.find((entry) => "records" in entry) ?? checked[0] ?? { problem: absent };
  });
}
