import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { configSchema } from "@vigie/contracts";
import { stringify } from "csv-stringify/sync";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { log, temporaryFolder, testClock } from "../../../test/support/fixtures.ts";
import { readFileSource } from "../src/files/read-file-source.ts";

const COLUMNS = { idColumn: "id", textColumn: "text" };

function open(content, settings = COLUMNS, signal = undefined) {
  const [baseDir, file] = [temporaryFolder(), settings.file ?? "r.csv"];
  if (content !== undefined) writeFileSync(join(baseDir, file), content);
  const config = configSchema.parse({ timezone: "Europe/Zurich", sources: [{ file, ...settings }] });
  return readFileSource(
    { runId: "r", source: config.sources[0], config, dryRun: false, signal },
    { baseDir, clock: testClock(), log, env: {} },
  );
}

/** `[url, text or reason]` of each item. */
async function read(content, settings) {
  const items = [];
  for await (const item of open(content, settings)) items.push([item.url, item.snapshot?.text ?? `! ${item.reason}`]);
  return items;
}

const problem = (text) => expect.stringMatching(new RegExp(`^! .*${text}`));

describe("a CSV file as people save it", () => {
  const clean = 'id,text\n1,"Très bon, 5 €"\n2,"Two\nlines"\n';
  const expected = [
    ["file:r.csv#1", "Très bon, 5 €"],
    ["file:r.csv#2", "Two\nlines"],
  ];

  test.each([
    ["clean", clean],
    ["a byte-order mark and Windows line ends", `\ufeff${clean.replaceAll("\n", "\r\n")}`],
    ["semicolons and a sep line", 'sep=;\nid;text\n1;Très bon, 5 €\n2;"Two\nlines"'],
    ["tabs and an empty first column", '\tid\ttext\n\t1\tTrès bon, 5 €\n\t2\t"Two\nlines"'],
    [
      "a title, blank rows and other case",
      'Reviews, March;;\n;;\n Text ;ID;\n\nTrès bon, 5 €;1;\n;;\n"Two\nlines";2;\n\n',
    ],
    ["spaces around quotes", 'id, text\n1, "Très bon, 5 €" \n2, "Two\nlines"\n'],
    ["two exports joined", clean.replace("\n2,", "\nid,text\n2,")],
  ])("%s", async (_, content) => {
    expect(await read(content)).toEqual(expected);
  });

  test("another encoding is named as the cause, and read once it is given", async () => {
    const bytes = Buffer.from(clean.replace("€", "\x80"), "latin1");
    expect(await read(bytes)).toEqual([["file:r.csv", problem('not utf-8.*"encoding: windows-1252"')]]);
    expect(await read(bytes, { ...COLUMNS, encoding: "windows-1252" })).toEqual(expected);
    expect(await read(Buffer.from(`\ufeff${clean}`, "utf16le"), { ...COLUMNS, encoding: "utf-16le" })).toEqual(
      expected,
    );
  });

  test("any texts come back as written, whatever the delimiter and line end", async () => {
    const texts = fc.array(fc.stringMatching(/^[a-z"][a-zé ,;|"\t\n]{0,20}[a-z"]$/), { minLength: 1, maxLength: 8 });
    const check = async (written, delimiter, record_delimiter) => {
      const csv = stringify([["id", "text"], ...written.entries()], {
        delimiter,
        record_delimiter,
        quoted_match: "\n",
      });
      expect((await read(csv)).map(([, text]) => text)).toEqual(written);
    };
    const property = fc.asyncProperty(texts, fc.constantFrom(",", ";", "\t"), fc.constantFrom("\n", "\r\n"), check);
    await fc.assert(property, { seed: 7, numRuns: 100 });
  });
});

describe("bad rows", () => {
  test("each is reported at its line, and the others are read", async () => {
    const content =
      'id,text\r\n1,"a\r\nb"\r\n1,again\r\n,no id\r\n2,\r\n3,one, two\r\n4,a 5" disk\r\n5,"open\r\n6,lost\r\n7,"x"\r\n8,fine\r\n9,"open';
    expect(await read(content)).toEqual([
      ["file:r.csv#1", "a\nb"],
      ["file:r.csv?line=4", problem('line 4: the id "1" is already on line 2')],
      ["file:r.csv?line=5", problem('"id" is empty')],
      ["file:r.csv?line=6", problem('"text" is empty')],
      ["file:r.csv?line=7", problem("3 cells and the header has 2")],
      ["file:r.csv#4", 'a 5" disk'],
      ["file:r.csv?line=9", problem("up to line 11, a quote")],
      ["file:r.csv#8", "fine"],
      ["file:r.csv", problem("from line 13 on.*not closed")],
    ]);
  });

  test.each([
    [undefined, COLUMNS, "does not exist"],
    ["", COLUMNS, "has no rows"],
    ["id,text\n", COLUMNS, "has no rows"],
    ["id,body\n1,a\n", COLUMNS, 'no column is named "text"; set textColumn to one of: id, body'],
    ["id,text,Text\n1,a,b\n", COLUMNS, 'several columns are named "text"'],
    [`id,text\n1,${"x".repeat(1_100_000)}`, COLUMNS, "over the limit of 1 MB"],
    ["x".repeat(1_100_000), { file: "r.jsonl" }, "over the limit of 1 MB"],
    ["PK", { file: "r.xlsx" }, "as CSV"],
    ['[\n{"id":1}\n]', { file: "r.json" }, "save it as JSON Lines"],
    ["BEGIN:VCALENDAR\n", { file: "r.ics" }, "cut short"],
  ])("a file that cannot be read is one unreachable item (%#)", async (content, settings, cause) => {
    expect(await read(content, settings)).toEqual([[`file:${settings.file ?? "r.csv"}`, problem(cause)]]);
  });
});

test("with no columns named, the id column is used and the others are the text", async () => {
  expect(await read("Adverts\nID;Role;Pay\na7;Baker;\na8;Cook;60k\n", {})).toEqual([
    ["file:r.csv#a7", "Role: Baker"],
    ["file:r.csv#a8", "Role: Cook\nPay: 60k"],
  ]);
});

test("with no id at all, an inserted row changes no other, and equal rows stay two", async () => {
  const before = await read("text\nGood, really\nBad\nBad\n", { textColumn: "text" });
  const after = await read("text\nNew\nGood, really\nBad\nBad\n", { textColumn: "text" });
  expect(new Map(before).size).toBe(3);
  expect(before[0][1]).toBe("Good, really");
  expect(after.slice(1)).toEqual(before);
});

test("JSON Lines", async () => {
  const content =
    '\ufeff{"ID":1,"text":"a\\u0000b"}\r\n\r\n{"id":2,"text":\n[]\n{"id":12345678901234567890,"text":"c"}\n{"id":"x","text":{"a":1}}';
  expect(await read(content, { ...COLUMNS, file: "r.jsonl" })).toEqual([
    ["file:r.jsonl#1", "ab"],
    ["file:r.jsonl?line=3", problem("not valid JSON")],
    ["file:r.jsonl?line=4", problem("not a JSON object")],
    ["file:r.jsonl?line=5", problem("too many digits")],
    ["file:r.jsonl#x", '{"a":1}'],
  ]);
});

test("a calendar file is one page of parsed events", async () => {
  const content = "BEGIN:VCALENDAR\nBEGIN:VEVENT\nSUMMARY:Bal\nDTSTART:20270314T203000\nEND:VEVENT\nEND:VCALENDAR\n";
  const { value } = await open(content, { file: "a.ICS", timezone: "Europe/Lisbon" }).next();
  expect(value.snapshot.events).toEqual([{ title: "Bal", start: "2027-03-14T20:30", timezone: "Europe/Lisbon" }]);
});

test("rows come before the end of the file is read, and an abort stops them", async () => {
  const rows = Array.from({ length: 20_000 }, (_, index) => `${index},review number ${index}\n`).join("");
  const abort = new AbortController();
  const items = open(Buffer.concat([Buffer.from(`id,text\n${rows}`), Buffer.from([0xff])]), COLUMNS, abort.signal);
  expect((await items.next()).value.url).toBe("file:r.csv#0");
  abort.abort(new Error("stopped"));
  await expect(items.next()).rejects.toThrow("stopped");
});
