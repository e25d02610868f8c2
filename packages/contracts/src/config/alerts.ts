import { z } from "zod";
import { oneOrMany } from "./values.ts";

export const alertsSchema = z.union([
  z.literal("none"),
  z.strictObject({
    email: z.strictObject({ to: oneOrMany(z.string()), from: z.string() }).optional(),
    webhook: z.string().optional(),
    heartbeat: z.string().optional(),
    expectRunEveryHours: z.number().positive().optional(),
  }),
]);
export type AlertsConfig = z.infer<typeof alertsSchema>;
