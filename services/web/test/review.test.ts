import { expect, test } from "vitest";
import { testWeb } from "./support.ts";

const BAL = { title: "Grand bal", start: "2027-03-13T20:30", venue: "Salle des fêtes" };
const COURS = { title: "Cours de blues", start: "2027-03-16T19:00" };
const targetOf = ({ version, id }) => `${version}:${id}`;

/** What the next page says of a form. */
async function toastAfter(site, response) {
  const cookie = response.headers.get("set-cookie").split(";")[0];
  const headers = { cookie, authorization: `Bearer ${site.deps.token}` };
  const html = await (await site.visit(response.headers.get("location"), { headers })).text();
  return /<div data-say[^>]*>(.*?)<\/div>/.exec(html)[1].replace(/<[^>]*>/g, "");
}

const edit = (site, record, fields) => site.submit(`/records/${record.id}`, [["target", targetOf(record)], ...fields]);

test("of two moderators acting at once, one is told, and the other's decision stands", async () => {
  const site = await testWeb();
  await site.read({ events: [BAL] });
  const target = targetOf(await site.record("Grand bal"));
  const answers = await Promise.all(
    ["approve", "reject"].map((action) => site.submit("/decisions", { action, target })),
  );
  const toasts = await Promise.all(answers.map((response) => toastAfter(site, response)));
  const { status } = await site.record("Grand bal");
  expect(toasts.filter((toast) => toast.startsWith("Not done"))).toEqual([expect.stringContaining(`is ${status}`)]);
  expect(toasts).toContain(status === "published" ? "Approved “Grand bal”." : "Rejected “Grand bal”.");
});

test("an edit that meets another keeps both: what was typed comes back on top of the new version", async () => {
  const site = await testWeb();
  await site.read({ events: [BAL] });
  const seen = await site.record("Grand bal");
  await edit(site, seen, [["field.price", "15 CHF"]]);
  const response = await edit(site, seen, [
    ["field.price", ""],
    ["was.price", ""],
    ["field.town", "Nyon"],
  ]);
  expect(response.status).toBe(409);
  expect(await response.text()).toMatch(/name="field.town"[^>]*value="Nyon".*name="field.price"[^>]*value="15 CHF"/s);
  expect((await site.record("Grand bal")).editedFields).toEqual(["price"]);
});

test("an edit sets times, a rule and its exceptions, and a wrong one is named", async () => {
  const site = await testWeb();
  await site.read({ events: [BAL] });
  const record = await site.record("Grand bal");
  const refused = await edit(site, record, [["field.exceptions", "24 mars"]]);
  expect([refused.status, await refused.text()]).toEqual([400, expect.stringMatching(/Not saved.*2027-03-24/)]);
  await edit(site, record, [
    ["field.end", ""],
    ["field.end", "02:00"],
    ["field.rule", "FREQ=WEEKLY"],
    ["field.exceptions", "2027-03-20, 2027-04-03"],
    ["approve", "true"],
  ]);
  expect(await site.record("Grand bal")).toMatchObject({
    status: "published",
    data: { end: "2027-03-14T02:00", recurrence: { rule: "FREQ=WEEKLY", exceptions: ["2027-03-20", "2027-04-03"] } },
  });
  expect(await site.text("/review?show=published")).toContain("every week on Saturday, except 20 Mar, 3 Apr");
});

test("a revision shows as a difference, and merging keeps the published record", async () => {
  const site = await testWeb();
  await site.read({ events: [BAL, COURS] });
  await site.decide("approve", "Cours de blues");
  await site.read({ events: [BAL, { ...COURS, start: "2027-03-16T19:30" }] });
  expect(await site.text("/review")).toMatch(/<del>.*2027-03-16 19:00<\/del> <ins>.*2027-03-16 19:30<\/ins>/);
  const [bal, cours] = await site.records();
  await site.submit("/decisions", [
    ["action", "merge"],
    ["target", targetOf(bal)],
    ["target", targetOf(cours)],
  ]);
  expect((await site.records()).map(({ id }) => id)).toEqual([cours.id]);
  expect(await site.text(`/records/${bal.id}`)).toContain("It was merged into");
});

test("filters and pages the queue, and leaves a page that has emptied", async () => {
  const site = await testWeb();
  const days = Array.from({ length: 27 }, (_, day) => `${day + 1}`.padStart(2, "0"));
  await site.read({
    events: [
      { ...BAL, evidence: "invented" },
      ...days.map((day) => ({ title: `Pratique ${day}`, start: `2027-04-${day}` })),
    ],
  });
  const count = async (query) => (await site.text(`/review?${query}`)).split("<article").length - 1;
  const queries = ["", "page=2", "flag=any", "search=FETES&source=", "source=other", "show=published", "when=ended"];
  expect(await Promise.all(queries.map(count))).toEqual([25, 3, 1, 1, 0, 0, 0]);
  expect((await site.owner("/review?page=9")).headers.get("location")).toBe("/review?page=2");
  expect((await site.owner("/review?page=x")).status).toBe(400);
  expect((await site.owner("/review?source=%00")).status).toBe(400);
});

test("custom records are reviewed and edited by their schema, on the page and through the API", async () => {
  const properties = {
    sentiment: { enum: ["positive", "negative"] },
    stars: { type: "integer" },
    topics: { type: "array", items: { type: "string" } },
  };
  const site = await testWeb({
    tasks: { reviews: { instructions: "Classify.", records: "one", schema: { properties } } },
  });
  await site.read({ task: "reviews", records: [{ sentiment: "positive", stars: 4, topics: ["price"] }] });
  const [record] = await site.records();
  expect(await site.text("/review?task=reviews")).toContain("<dt>sentiment</dt><dd>positive</dd>");
  expect(await site.text(`/records/${record.id}`)).toMatch(/<select name="field.sentiment".*<option value="negative"/);
  expect((await edit(site, record, [["field.topics", "[oops"]])).status).toBe(400);
  await edit(site, record, [
    ["field.stars", "2"],
    ["field.topics", '["delay"]'],
  ]);

  const decide = (decision) =>
    site.post("/api/decisions", { decisions: [{ id: record.id, ...decision }], actor: "script" });
  expect((await decide({ action: "approve", version: record.version })).status).toBe(409);
  const { decisionId, changed } = await (await decide({ action: "approve" })).json();
  expect(changed).toMatchObject([
    { status: "published", data: { sentiment: "positive", stars: 2, topics: ["delay"] } },
  ]);
  await site.post(`/api/decisions/${decisionId}/undo`);
  expect(await site.json(`/api/records/${record.id}`)).toMatchObject({
    status: "pending",
    history: [{ action: "undo" }, { action: "approve", actor: "script", undone: true }, { action: "edit" }, {}],
  });
});
