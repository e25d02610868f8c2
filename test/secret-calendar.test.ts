import { serveLoopback } from "@vigie/scripted";
import { expect, test } from "vitest";
import { disposed } from "./support/fixtures.ts";
import { installation } from "./support/installation.ts";

test("a calendar's address stays private, though nothing in it looks like a secret", async () => {
  const vigie = await installation();
  const event = "BEGIN:VEVENT\r\nUID:1\r\nDTSTART:20270320T190000Z\r\nSUMMARY:Grand bal\r\nEND:VEVENT\r\n";
  const body = `BEGIN:VCALENDAR\r\nVERSION:2.0\r\n${event}END:VCALENDAR\r\n`;
  const calendar = disposed(
    await serveLoopback((_, response) => response.setHeader("content-type", "text/calendar").end(body)),
  );
  vigie.configure({ sources: [{ url: `${calendar.url}/published/2/MTIzNDU2`, autoPublish: true }] });
  await vigie.run();
  const { url } = await vigie.start("serve");
  for (const path of ["/agenda", "/agenda.ics", "/agenda.rss", "/agenda.json", "/agenda.json?since=0"]) {
    const text = await (await fetch(url + path)).text();
    expect(text).toContain("Grand bal");
    expect(text).not.toContain("MTIzNDU2");
  }
});
