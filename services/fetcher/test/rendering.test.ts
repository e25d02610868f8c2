import { once } from "node:events";
import { createServer } from "node:net";
import { expect, test } from "vitest";
import { disposed } from "../../../test/support/fixtures.ts";
import { chromiumProgram } from "../../../test/support/system-packages.ts";
import { readerOn, redirect } from "./support/reading.ts";

const app = (code) => `<!doctype html><div id="root"></div><script type="module">${code}</script>`;

function chromiumEnv() {
  const { path, env } = chromiumProgram();
  return { PATH: env.PATH, LD_LIBRARY_PATH: env.LD_LIBRARY_PATH, CHROMIUM_PATH: path };
}

test("reads what scripts show, while the browser reaches no private address by any means", async () => {
  let connections = 0;
  const inside = disposed(
    createServer((socket) => {
      connections++;
      socket.destroy();
    }).listen(0, "127.0.0.2"),
  );
  await once(inside, "listening");
  const host = `127.0.0.2:${inside.address().port}`;
  const pages = {
    "/app": app(`
      const socket = new Promise((done) => { new WebSocket("ws://${host}/").onclose = done; });
      const worker = new Worker(URL.createObjectURL(new Blob(['new WebSocket("ws://${host}/").onclose = () => postMessage(1)'])));
      const inWorker = new Promise((done) => { worker.onmessage = done; });
      document.head.innerHTML = '<link rel="preconnect" href="http://${host}">';
      await Promise.allSettled([socket, inWorker, fetch("http://${host}/"), fetch("/away"), fetch("/slow")]);
      root.attachShadow({ mode: "open" }).innerHTML = await (await fetch("/moved", { method: "POST", body: "Bal" })).text();`),
    "/away": redirect(`http://${host}/`),
    "/slow": (_, response) => setTimeout(() => response.end(), 1000),
    "/moved": redirect("/events", 307),
    "/events": (request, response) => request.on("data", (title) => response.end(`<p>13 mars : ${title}</p>`)),
    "/broken": app(`root.innerHTML = "<p>Nos soirées</p>"; await fetch("/missing")`),
  };
  const { one } = await readerOn(pages, { env: chromiumEnv(), fetch: { timeoutSeconds: 90 } });
  expect((await one("/app")).reason).toContain("render: true");
  const [rendered, broken] = await Promise.all([one("/app", { render: true }), one("/broken", { render: true })]);
  expect(rendered).toMatchObject({
    snapshot: { text: "13 mars : Bal" },
    notes: [expect.stringContaining("private address")],
  });
  expect(broken.reason).toContain("/missing (HTTP 404)");
  expect(connections).toBe(0);
});

test("a script that never ends meets the time limit", async () => {
  const { one } = await readerOn({ "/": app("for (;;);") }, { env: chromiumEnv(), fetch: { timeoutSeconds: 2 } });
  expect((await one("/", { render: true })).reason).toContain("limit of 2 s");
});

test("without a browser, the reason says how to get one", async () => {
  const { one } = await readerOn({ "/": app("") }, { env: { CHROMIUM_PATH: "/nowhere/chromium" } });
  expect((await one("/", { render: true })).reason).toContain("CHROMIUM_PATH");
});
