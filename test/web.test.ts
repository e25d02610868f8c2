import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { readsEvents } from "@vigie/scripted";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { disposed } from "./support/fixtures.ts";
import { agendaPage, installation } from "./support/installation.ts";
import { chromiumProgram } from "./support/system-packages.ts";

const TOKEN = "correct-horse-battery";
const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");
const TITLES = ["Nuit du swing", "Cours de blues", "Milonga", "Bal folk", "Thé dansant", "Stage de balboa"];
const EVENTS = TITLES.map((title, day) => ({ title, start: `2027-04-1${day}T20:30`, venue: "Salle du Lac" }));

let browser = null;
beforeAll(async () => {
  const { path, env } = chromiumProgram();
  browser = await chromium.launch({ executablePath: path, env, args: ["--disable-background-networking"] });
}, 240_000);
afterAll(() => browser?.close());

async function served() {
  const vigie = await installation();
  vigie.env.VIGIE_TOKEN = TOKEN;
  vigie.site.pages.set("/agenda", agendaPage("Swing du Lac", EVENTS));
  vigie.configure({ sources: [{ key: "swing", url: `${vigie.site.url}/agenda` }] });
  const { url } = await vigie.start("serve");
  const api = (path, method = "GET") => fetch(url + path, { method, headers: { authorization: `Bearer ${TOKEN}` } });
  return { ...vigie, url, api };
}

async function open(url, options = {}) {
  const page = await disposed(await browser.newContext(options)).newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => /Content.Security.Policy/i.test(message.text()) && faults.push(message.text()));
  await page.goto(url);
  return { page, faults };
}

async function signIn(page, token = TOKEN) {
  await page.getByLabel("Token").fill(token);
  await Promise.all([page.waitForEvent("load"), page.getByRole("button", { name: "Sign in" }).click()]);
}

/** What axe finds on the page, and whether it is wider than the screen. */
async function barriers(page) {
  await page.evaluate(AXE);
  const { violations } = await page.evaluate("axe.run()");
  const tooWide = await page.evaluate("document.documentElement.scrollWidth > innerWidth");
  return [...violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`), ...(tooWide ? ["too wide"] : [])];
}

test("a moderator signs in, watches a run, then reviews, edits and undoes, by keyboard and with no script", async () => {
  const vigie = await served();
  const { page, faults } = await open(`${vigie.url}/sources`);
  const statuses = async () => (await (await vigie.api("/api/records")).json()).records.map(({ status }) => status);
  const queue = () => page.locator(".record h2").allTextContents();
  const type = (keys) => page.keyboard.type(keys);

  await signIn(page, "wrong");
  expect(await page.getByRole("alert").textContent()).toBe("Wrong token.");
  await signIn(page);
  expect(page.url()).toBe(`${vigie.url}/sources`);

  let answer = null;
  const allowed = new Promise((resolve) => {
    answer = resolve;
  });
  vigie.model.script = (request) => allowed.then(() => readsEvents(request));
  await page.getByRole("button", { name: "Run now" }).click();
  await page.locator("main").getByText("1 of 1 source fetched").waitFor();
  answer();
  await page.getByText("healthy").waitFor();
  expect(await page.locator("tbody").textContent()).toMatch(/first reading.*claude.*answered/);

  await page.goto(`${vigie.url}/review`);
  expect(await page.locator("mark").first().textContent()).toBe("samedi 10 avril 2027, 20h30");
  expect(await barriers(page)).toEqual([]);
  // With no pause between the keys: each decides on the record that was current when it was pressed.
  await type("ajr");
  await expect.poll(queue).toEqual(["Cours de blues", "Bal folk", "Thé dansant", "Stage de balboa"]);
  expect(await statuses()).toEqual(["published", "pending", "rejected", "pending", "pending", "pending"]);
  expect(await page.getByRole("status").textContent()).toBe("Rejected “Milonga”.");
  await type("u");
  await expect.poll(queue).toContain("Milonga");

  await Promise.all([page.waitForEvent("load"), type("e")]);
  await page.getByLabel("Title", { exact: true }).fill("Milonga du printemps");
  await page.getByLabel("Start time").fill("21:00");
  expect(await barriers(page)).toEqual([]);
  await Promise.all([page.waitForEvent("load"), page.getByRole("button", { name: "Save and approve" }).click()]);
  const [, milonga] = (await (await vigie.api("/api/records?status=published")).json()).records;
  expect(milonga.editedFields).toEqual(["title", "start"]);
  expect(await (await fetch(`${vigie.url}/agenda.ics`)).text()).toMatch(/20270412T210000.*Milonga du printemps/s);

  // A colleague on a phone, with no JavaScript, gets to one record first.
  const other = await open(`${vigie.url}/review`, { javaScriptEnabled: false, viewport: { width: 360, height: 740 } });
  await signIn(other.page);
  await other.page.getByLabel("Select Bal folk").check();
  await other.page.getByRole("button", { name: "Reject selected" }).click();
  await other.page.getByText("Rejected “Bal folk”.").waitFor();

  await type("*a");
  await page.getByRole("alert").getByText('"Bal folk" has changed since you saw it').waitFor();
  expect(await statuses()).toEqual(["published", "published", "published", "rejected", "published", "published"]);
  await page.getByRole("button", { name: "Undo" }).click();
  await expect.poll(queue).toEqual(["Cours de blues", "Thé dansant", "Stage de balboa"]);

  await page.goto(`${vigie.url}/source?key=swing`);
  await page.getByRole("button", { name: "Read again" }).click();
  await page.getByText("asked to read again").waitFor();
  expect(faults).toEqual([]);
});

test("an outage of twelve days is red on the overview and the queue, and 503 for cron and for a probe", async () => {
  const vigie = await served();
  const cron = async () => [
    (await vigie.api("/api/runs?wait=true", "POST")).status,
    (await fetch(`${vigie.url}/health/crawl`)).status,
  ];
  expect(await cron()).toEqual([200, 200]);
  const error = { type: "invalid_request_error", message: "Your credit balance is too low to access the API." };
  vigie.model.script = () => ({ status: 400, body: { type: "error", error } });
  vigie.setTime("2027-03-13T10:00:00Z");
  await expect.poll(cron).toEqual([503, 503]);

  const { page, faults } = await open(vigie.url, { viewport: { width: 360, height: 740 }, colorScheme: "dark" });
  await signIn(page);
  expect(await page.getByRole("heading", { level: 1 }).textContent()).toContain("not been properly read for 12 days");
  expect(await page.getByRole("img", { name: /12 days with no (good run|new record)/ }).count()).toBe(2);
  expect(await page.locator("main").textContent()).toMatch(/critical.*Model unavailable.*stopped.*credit balance/s);
  expect(await barriers(page)).toEqual([]);
  await page.getByRole("link", { name: "See the last run" }).click();
  await page.locator("tbody").getByText("unread", { exact: true }).waitFor();
  await page.goto(`${vigie.url}/review`);
  await page.getByText("not been properly read for 12 days").waitFor();
  expect(await barriers(page)).toEqual([]);
  expect(faults).toEqual([]);
});
