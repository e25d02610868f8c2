import { buffer, json } from "node:stream/consumers";
import { completionBody, parseModelRequest, readsEvents, serveLoopback } from "@vigie/scripted";

const toLines = (values) => values.map((value) => `${JSON.stringify(value)}\n`).join("");
const reply = (body, status = 200) => ({ status, body });

function anthropicLine({ customId, answer, request }) {
  const result =
    answer === "expired"
      ? { type: "expired" }
      : "text" in answer
        ? { type: "succeeded", message: completionBody(request, answer) }
        : { type: "errored", error: answer.body };
  return { custom_id: customId, result };
}

function openaiLine({ customId, answer, request }) {
  if (answer === "expired")
    return { custom_id: customId, response: null, error: { code: "batch_expired", message: "Not run in time." } };
  const [status, body] = "text" in answer ? [200, completionBody(request, answer)] : [answer.status, answer.body];
  return { custom_id: customId, response: { status_code: status, body }, error: null };
}

/**
 * A stand-in for the Batch APIs of both providers, for their real SDKs. The base address is `url` for Anthropic's,
 * and `url + "/v1"` for OpenAI's. Change these at any time:
 * - `script` answers each request as for the scripted model, or with "expired". It runs when the job is first seen ended.
 * - `holding`: while true, no job ends.
 * - `intercept(step, carryOut)` stands before each of upload, create, list, retrieve and results, and returns the reply.
 */
export async function startBatchModel(script = readsEvents) {
  const files = new Map();

  function addJob(api, entries, more = {}) {
    const ids = entries.map(({ custom_id }) => custom_id);
    if (new Set(ids).size < ids.length || !ids.every((id) => /^[\w-]{1,64}$/.test(id)))
      throw new Error("custom ids must be unique, and of at most 64 letters, digits, dashes and underscores");
    const items = entries.map(({ custom_id, params, body }) => ({
      customId: custom_id,
      request: parseModelRequest(api, params ?? body),
    }));
    const job = { id: `batch_${model.jobs.length + 1}`, api, createdAt: new Date(), items, ...more };
    model.jobs.push(job);
    return job;
  }

  function end(job) {
    job.ended = true;
    for (const item of job.items) item.answer = model.script(item.request);
    // Results come in any order.
    const lines = job.items.map(job.api === "anthropic" ? anthropicLine : openaiLine).reverse();
    const isGood = (line) => job.api === "anthropic" || line.response?.status_code === 200;
    for (const [name, kept] of [
      [`${job.id}-out`, lines.filter(isGood)],
      [`${job.id}-errors`, lines.filter((line) => !isGood(line))],
    ])
      if (kept.length > 0) files.set(name, toLines(kept));
  }

  function described(job) {
    if (!job.ended && !model.holding) end(job);
    const { id, ended, createdAt, items, metadata, error } = job;
    if (job.api === "anthropic") {
      return {
        id,
        created_at: createdAt.toISOString(),
        processing_status: ended ? "ended" : "in_progress",
        request_counts: { processing: ended ? 0 : items.length, succeeded: ended ? items.length : 0, errored: 0 },
        results_url: ended ? `${model.resultsHost ?? model.url}/v1/messages/batches/${id}/results` : null,
      };
    }
    const common = { id, created_at: Math.floor(createdAt / 1000), metadata };
    if (error) return { ...common, status: "failed", errors: { data: [error] } };
    const file = (name) => (files.has(name) ? name : null);
    const status = !ended ? "in_progress" : items.some(({ answer }) => answer === "expired") ? "expired" : "completed";
    return { ...common, status, output_file_id: file(`${id}-out`), error_file_id: file(`${id}-errors`) };
  }

  /** Two to a page, so that a client must follow the pages. */
  function list(api, query) {
    const jobs = model.jobs.filter((job) => job.api === api).reverse();
    const from = jobs.findIndex(({ id }) => id === (query.get("after_id") ?? query.get("after"))) + 1;
    const data = jobs.slice(from, from + 2).map(described);
    return reply({ data, has_more: from + 2 < jobs.length, first_id: data[0]?.id, last_id: data.at(-1)?.id });
  }

  async function route(incoming) {
    const { pathname, searchParams } = new URL(incoming.url, model.url);
    const api = pathname.startsWith("/v1/messages") ? "anthropic" : "openai";
    const [, kind, id, part] = /^\/v1(?:\/messages)?\/(batches|files)(?:\/([\w-]+))?(?:\/(\w+))?$/.exec(pathname) ?? [];
    if (!kind) return ["other", () => reply({ error: { message: `no route ${pathname}` } }, 404)];
    if (part) return ["results", () => reply(files.get(kind === "files" ? id : `${id}-out`))];
    if (id) return ["retrieve", () => reply(described(model.jobs.find((job) => job.id === id)))];
    if (incoming.method === "GET") return ["list", () => list(api, searchParams)];
    if (kind === "files") {
      const headers = { "content-type": incoming.headers["content-type"] };
      const form = await new Response(await buffer(incoming), { headers }).formData();
      const [name, text] = [`file-${files.size}`, await form.get("file").text()];
      if (form.get("purpose") !== "batch") throw new Error("the purpose must be batch");
      return ["upload", () => files.set(name, text) && reply({ id: name })];
    }
    const { requests, input_file_id: file, metadata } = await json(incoming);
    const entries =
      requests ??
      files
        .get(file)
        .trimEnd()
        .split("\n")
        .map((line) => JSON.parse(line));
    return ["create", () => reply(described(addJob(api, entries, { metadata, error: model.jobError })))];
  }

  const server = await serveLoopback(async (incoming, response) => {
    const [step, carryOut] = await route(incoming);
    model.steps.push(step);
    const answer = await model.intercept(step, carryOut);
    if (typeof answer === "function") return answer(response);
    const isText = typeof answer.body === "string";
    response.writeHead(answer.status, { "content-type": isText ? "application/binary" : "application/json" });
    response.end(isText ? answer.body : JSON.stringify(answer.body));
  });
  const model = {
    ...server,
    script,
    holding: false,
    intercept: (_step, carryOut) => carryOut(),
    jobs: [],
    steps: [],
    /** Somebody else's job on the same account. */
    addForeignJob(api, count) {
      const body = { messages: [{ role: "user", content: "Hello" }] };
      addJob(
        api,
        Array.from({ length: count }, (_, index) => ({ custom_id: `other-${index}`, body })),
        { foreign: true },
      );
    },
    /** For each of Vigie's jobs, its requests. */
    sent: () => model.jobs.filter(({ foreign }) => !foreign).map(({ items }) => items.map(({ request }) => request)),
  };
  return model;
}
