import { createHmac } from "node:crypto";
import { text } from "node:stream/consumers";
import { startSite } from "@vigie/scripted";
import { expect, test } from "vitest";
import { disposed } from "../../../test/support/fixtures.ts";
import { pushChanges } from "../src/index.ts";
import { testWeb } from "./support.ts";

const SECRET = "a-signing-secret";
const evenings = (count) =>
  Array.from({ length: count }, (_, day) => ({
    title: `Bal ${day}`,
    start: `2027-04-${`${day + 1}`.padStart(2, "0")}`,
  }));

async function withHook() {
  const hook = { status: 200, received: [] };
  const receiver = disposed(
    await startSite({
      "/elsewhere": "ok",
      "/secret-path": async (request, response) => {
        const [body, { status }] = [await text(request), hook];
        if (status === 200) hook.received.push({ body, signature: request.headers["vigie-signature"] });
        response.writeHead(status, { location: "/elsewhere" }).end();
      },
    }),
  );
  const env = { HOOK: `${receiver.url}/secret-path`, VIGIE_WEBHOOK_SECRET: SECRET };
  // biome-ignore lint/suspicious/noTemplateCurlyInString: it is the configuration's own syntax.
  const site = await testWeb({ publish: { webhook: "${HOOK}" }, web: { url: "http://localhost" } }, env);
  return { site, hook, receiver, items: () => hook.received.flatMap(({ body }) => JSON.parse(body).records) };
}

test("the server sends each change by itself, signed, in the shape of the JSON feed", async () => {
  const { site, hook, items } = await withHook();
  await site.read({ events: evenings(1) });
  await site.decide("approve");
  await expect.poll(items).toEqual((await site.json("/agenda.json")).records);
  const [{ body, signature }] = hook.received;
  const seconds = site.clock().getTime() / 1000;
  expect(signature).toBe(`t=${seconds},v1=${createHmac("sha256", SECRET).update(`${seconds}.${body}`).digest("hex")}`);
});

test("changes wait through failures and redirects, then arrive once even with two senders", async () => {
  const { site, hook, receiver, items } = await withHook();
  await site.web.stop();
  await site.read({ events: evenings(30) });
  await site.decide("approve");
  for (const status of [500, 302]) {
    hook.status = status;
    await pushChanges(site.deps);
    expect(await site.text("/")).toMatch(new RegExp(`publish webhook cannot be delivered.*HTTP ${status}`));
  }
  hook.status = 200;
  await pushChanges(site.deps, new AbortController().signal);
  expect(receiver.hits).toHaveLength(2);

  await Promise.all([pushChanges(site.deps), pushChanges(site.deps)]);
  expect(items().map((item) => item.data.title)).toEqual(evenings(30).map(({ title }) => title));
  expect(await site.text("/")).not.toContain("cannot be delivered");
  await site.decide("reject", "Bal 3");
  await pushChanges(site.deps);
  expect(items().slice(30)).toMatchObject([{ state: "withdrawn" }]);
});

test("the webhook's address appears in no error", async () => {
  const { site, receiver } = await withHook();
  await site.web.stop();
  site.deps.env.HOOK = `${receiver.url.replace("//", "//user:pw@")}/secret-path`;
  await site.read({ events: evenings(1) });
  await site.decide("approve");
  await pushChanges(site.deps);
  const overview = await site.text("/");
  expect(overview).toContain("cannot be delivered");
  expect(overview).not.toContain("secret-path");
});
