import { UsageError } from "@vigie/contracts";
import { describeError } from "@vigie/runtime";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { z } from "zod";
import type { WebContext } from "../context.ts";

/** What the OpenAPI document says of a route. */
export interface Described {
  method: "get" | "post";
  /** With parameters as `:id`. */
  path: string;
  summary: string;
  query?: z.ZodObject;
  body?: z.ZodType;
  /** JSON of this schema; or else the media type of a text. */
  answer: z.ZodType | string;
  /** The statuses that carry `answer`. Any other carries an error. */
  statuses?: Partial<Record<ContentfulStatusCode, string>>;
  isPublic?: boolean;
}

export interface Operation extends Described {
  respond(c: WebContext): Promise<Response>;
}

async function jsonBody(c: WebContext): Promise<unknown> {
  try {
    return JSON.parse((await c.req.text()).trim() || "{}");
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw new UsageError(`The body is not JSON: ${describeError(error)}`);
  }
}

/** One set of schemas checks the request, shapes the answer and makes the document, so the three cannot drift apart. */
export function operation<Query extends z.ZodObject, Body extends z.ZodType, Answer extends z.ZodType>(
  described: Described & { query?: Query; body?: Body; answer: Answer },
  handle: (c: WebContext, given: { query: z.output<Query>; body: z.output<Body> }) => Promise<z.input<Answer>>,
): Operation {
  return {
    ...described,
    async respond(c) {
      const query = described.query?.parse(c.req.query()) as z.output<Query>;
      const body = described.body?.parse(await jsonBody(c)) as z.output<Body>;
      const answer = described.answer.safeParse(await handle(c, { query, body }));
      if (!answer.success) throw new Error(`the answer breaks its schema: ${z.prettifyError(answer.error)}`);
      return c.json(answer.data as object);
    },
  };
}

/** A `Date` in the handler, a text in the answer. */
export const timeSchema = z.codec(z.date(), z.iso.datetime(), {
  decode: (time) => time.toISOString(),
  encode: (text) => new Date(text),
});

export const switchSchema = z.stringbool({ error: "write true or false" });

export const pagingSchema = z.object({
  limit: z.coerce.number().int().min(1).max(500).default(50),
  offset: z.coerce.number().int().min(0).max(100_000_000).default(0),
});
