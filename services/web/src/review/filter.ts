import { FLAG_CODES } from "@vigie/records";
import { z } from "zod";

/** What the review page and the API can both narrow a list by. */
export const filterSchema = z.object({
  source: z.string().optional().describe("A source's key."),
  task: z.string().optional(),
  flag: z.enum(["any", ...FLAG_CODES]).optional(),
  search: z.string().max(200).optional().describe("Words of the title, place or organiser, or of a custom record."),
  when: z.enum(["current", "ended"]).optional(),
});
