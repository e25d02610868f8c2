import type { ErrorClass } from "@vigie/contracts";
import { z } from "zod";
import type { Usage } from "../spend/prices.ts";

export interface Failure {
  class: ErrorClass;
  message: string;
  retryAfterMs?: number;
  /** A smaller request may pass: this one did not fit (`input`), or its answer hit the cap (`output`). */
  tooLarge?: "input" | "output";
  /** No request will fare better until a person acts. */
  lasting?: boolean;
}

export type Reply = ({ answer: unknown; failure?: undefined } | { failure: Failure }) & {
  /** `unknown`: the model may have worked, and been paid, but nothing says how much. Absent when it did not. */
  usage?: Usage | "unknown";
};

/** Servers leave counts out, or send null; a count that makes no sense must not cost us the answer. */
export const tokenCount = z.int32().nonnegative().optional().catch(undefined);

export const unusable = (message: string): Failure => ({ class: "unusable", message });

export const CUT_OFF: Failure = { ...unusable("the answer was cut off at the output cap"), tooLarge: "output" };

/** The JSON of a finished answer. A model that is not held to a schema may put its thoughts or a fence around it. */
export function answerIn(text: string, usage: Reply["usage"]): Reply {
  let json = text.trim();
  if (json.startsWith("<think>")) json = json.slice(json.indexOf("</think>") + "</think>".length).trim();
  if (json.startsWith("```") && json.endsWith("```")) json = json.slice(0, -3).replace(/^```\w*/, "");
  try {
    return { answer: JSON.parse(json), usage };
  } catch {
    return { failure: unusable(json === "" ? "the answer is empty" : "the answer is not JSON"), usage };
  }
}
