import type { ErrorClass } from "@vigie/contracts";
import type { Failure } from "./reply.ts";

type Verdict = Omit<Failure, "message" | "retryAfterMs">;

const QUOTA: Verdict = { class: "quota", lasting: true };
const AUTH: Verdict = { class: "auth", lasting: true };
const WRONG_PLACE: Verdict = { class: "misconfigured", lasting: true };
const TOO_LARGE: Verdict = { class: "page_rejected", tooLarge: "input" };
const plainly = (errorClass: ErrorClass): Verdict => ({ class: errorClass });

/** In order: Gemini names a daily quota beside the one a minute, and OpenAI gives a general type beside its code. */
const BY_CODE: [RegExp, Verdict][] = [
  [/PerDay|insufficient_quota|credit_balance|(spend|usage)_limit_(reached|exceeded)|billing_(error|hard|not)/, QUOTA],
  [/PerMinute|in_flight_budget|ramp_limit_exceeded|compilation_rate_limit/, plainly("rate_limit")],
  [/API_KEY_INVALID|invalid_api_key|organization_on_hold|authentication_error|permission_error/, AUTH],
  [/context_length_exceeded|exceed_context_size|request_too_large|text_limit_exceeded|string_above_max/, TOO_LARGE],
  [/media_processing|image_dimensions|invalid_image|content_(policy|filter)|invalid_prompt/, plainly("page_rejected")],
  [/json_validate_failed/, plainly("unusable")],
  [/model_not_found|model_decommissioned|invalid_model/, WRONG_PLACE],
  [/unsupported_(parameter|value)|invalid_json_schema/, plainly("misconfigured")],
];

/** Words about the account, which a gateway may pass on under any status. */
const BY_ACCOUNT_WORDS: [RegExp, Verdict][] = [
  [/credit balance|API usage limits|insufficient (balance|credits?|funds)|exceeded your current quota/i, QUOTA],
  [/(requests|tokens|models)[- ]per[- ]day|spend(ing)? (limit|cap)|key limit exceeded/i, QUOTA],
  [/valid API key|incorrect API key|API key expired|organization has been disabled/i, AUTH],
];

const BY_REQUEST_WORDS: [RegExp, Verdict][] = [
  [
    /prompt is too long|context (length|size|window|limit)|too many tokens|input token count|reduce the length/i,
    TOO_LARGE,
  ],
  [/output blocked|failed to generate JSON/i, plainly("unusable")],
  [/schema|response_format|output_config|grammar/i, plainly("misconfigured")],
  [/image|vision\b|multimodal|moderation|flagged|content (exists risk|management policy)/i, plainly("page_rejected")],
];

/** For an error inside a 200, which may have no status of its own. */
const STATUS_OF_TYPE = new Map<unknown, number>([
  ["invalid_request_error", 400],
  ["not_found_error", 404],
  ["rate_limit_error", 429],
]);

function byStatus(status: number): Verdict {
  if (status === 402) return QUOTA;
  if (status === 401 || status === 403) return AUTH;
  if (status === 413) return TOO_LARGE;
  if (status === 429) return plainly("rate_limit");
  if (status === 404 || status === 405 || (status >= 300 && status < 400)) return WRONG_PLACE;
  const passing = status < 300 || status >= 498 || [408, 409, 424, 425].includes(status);
  return plainly(passing ? "transient" : "misconfigured");
}

/** "Limit 6000, Requested 12328": no wait lets through a request that is over the whole allowance. */
function exceededAllowance(words: string): number | undefined {
  const [, limit, requested] = /Limit:? (\d{1,12}), (?:Used:? \d{1,12}, )?Requested:? ~?(\d{1,12})/.exec(words) ?? [];
  return Number(requested) > Number(limit) ? Number(limit) : undefined;
}

const fieldsOf = (value: unknown) =>
  (typeof value === "object" && value !== null ? value : {}) as Record<string, unknown>;

/** The texts under the given keys, at any depth that providers use. */
function valuesOf(value: unknown, keys: string[], depth = 6): string[] {
  if (depth === 0) return [];
  return Object.entries(fieldsOf(value)).flatMap(([key, inner]) =>
    keys.includes(key) && typeof inner === "string" ? [inner] : valuesOf(inner, keys, depth - 1),
  );
}

function wordsOf(error: unknown): string {
  const said = typeof error === "string" ? error : (fieldsOf(error).message ?? fieldsOf(error).detail ?? error ?? "");
  // A secret that straddles this cut is far past the end of what is ever shown.
  const text = (typeof said === "string" ? said : JSON.stringify(said)).slice(0, 8000);
  return (text.trimStart().startsWith("<") ? text.replace(/<[^<>]*>/g, " ") : text).replace(/\s+/g, " ").trim();
}

function retryAfterMs(headers: Headers | undefined, error: unknown): number | undefined {
  const header = headers?.get("retry-after") ?? "";
  // An HTTP date is counted from the server's own date, so that clocks need not agree.
  const sent = Date.parse(headers?.get("date") ?? "") || Date.now();
  const wait = [
    Number.parseFloat(headers?.get("retry-after-ms") ?? ""),
    /^[\d.]+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - sent,
    Number.parseFloat(valuesOf(error, ["retryDelay"])[0] ?? "") * 1000,
  ].find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, wait);
}

export interface ErrorReply {
  status: number;
  /** Parsed when it is JSON. */
  body: unknown;
  headers?: Headers;
}

/** Classifies a reply that holds no answer: by its codes, then its words, and only then its status, which misleads. */
export function classify(reply: ErrorReply, outputCap = 0): Failure {
  const body: unknown = Array.isArray(reply.body) ? reply.body[0] : reply.body;
  const error = fieldsOf(body).error ?? body;
  const { code, type } = fieldsOf(error);
  const numbered = typeof code === "object" ? Number.NaN : Number(code);
  const innerStatus = numbered >= 400 && numbered < 600 ? numbered : STATUS_OF_TYPE.get(type);
  const status = reply.status === 200 ? (innerStatus ?? 200) : reply.status;
  const codes = valuesOf(error, ["code", "type", "error_code", "reason", "limit_source", "quotaId"]).join(" ");
  const words = wordsOf(error);
  const first = (rules: [RegExp, Verdict][], text: string) => rules.find(([rule]) => rule.test(text))?.[1];
  // A page from a proxy may hold any word.
  const spoken = typeof body === "string" && body.includes("<") ? "" : words;
  const allowance = exceededAllowance(spoken);
  const verdict =
    first(BY_CODE, codes) ??
    (allowance === undefined ? undefined : TOO_LARGE) ??
    first(BY_ACCOUNT_WORDS, spoken) ??
    ([400, 403, 404, 422].includes(status) ? first(BY_REQUEST_WORDS, spoken) : undefined) ??
    byStatus(status);
  const hint = [
    status === 200 && !fieldsOf(body).error && " is no model's reply (if it lasts, check baseUrl)",
    status >= 300 && status < 400 && " redirects, which is not followed (correct baseUrl)",
    outputCap > (allowance ?? Infinity) && ` (the output cap of ${outputCap} counts too: lower maxOutputTokens)`,
  ].find(Boolean);
  const message = `HTTP ${status}${hint || ""}${words && `: ${words}`}`;
  return { ...verdict, message, retryAfterMs: retryAfterMs(reply.headers, error) };
}
