import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { decodeText } from "../src/formats/decode.ts";
import { convert, textOf } from "./support/reading.ts";

const blocks = async (html) => (await textOf(html)).split("\n\n");

describe("blocks", () => {
  test("each card is one block under its month, with its own link", async () => {
    const card = (day, title) =>
      `<div class="card"><a href="/e/${day}"><img src="/t.svg"></a><div><b>${day}</b><br>mars</div>
       <h3>${title}</h3><ul><li>Salle du Lac</li><li>15 CHF</li></ul><a href="https://facebook.example/sharer?u=1">Share</a></div>`;
    expect(await blocks(`<h2>Mars 2027</h2><div>${card(13, "Bal")}${card(20, "Stage")}</div>`)).toEqual([
      "## Mars 2027",
      "13\nmars\n### [Bal](/e/13)\nSalle du Lac\n15 CHF",
      "20\nmars\n### [Stage](/e/20)\nSalle du Lac\n15 CHF",
    ]);
  });

  test.each([
    ["list items", "<ul><li>13 mars : Bal<li>20 mars : Stage</ul>"],
    ["paragraphs", "<p>13 mars : Bal<p>20 mars : Stage"],
    ["line breaks", "<div>13 mars : Bal<br>20 mars : Stage</div>"],
    ["preformatted lines", "<pre>13 mars : Bal\n20 mars : Stage</pre>"],
  ])("entries in %s are separate blocks", async (_, html) => {
    expect(await blocks(html)).toEqual(["13 mars : Bal", "20 mars : Stage"]);
  });

  test("a title, a term or a rule gathers the paragraphs that follow it", async () => {
    expect(await blocks("<h3>Bal</h3><p>13 mars</p><p>15 CHF</p><h3>Stage</h3><p>20 mars</p>")).toEqual([
      "### Bal\n13 mars\n15 CHF",
      "### Stage\n20 mars",
    ]);
    expect(await blocks("<dl><dt>13 mars<dd>Bal<dt>20 mars<dd>Stage</dl>")).toEqual(["13 mars\nBal", "20 mars\nStage"]);
    expect(await blocks("<p>Bal<p>13 mars<hr><p>Stage<p>20 mars")).toEqual(["Bal\n13 mars", "Stage\n20 mars"]);
  });

  test("a link around a whole card goes on its title", async () => {
    expect(await textOf('<a href="bal"><p>13 mars</p><h3>Bal</h3></a>')).toContain("### [Bal](/agenda/bal)");
  });

  test("a timetable keeps its columns, and a cell that spans rows is repeated", async () => {
    const html = `<table><tr><th></th><th>Lundi</th><th>Mardi</th></tr>
      <tr><td rowspan=2>19h</td><td></td><td>Lindy<br>débutants</td></tr><tr><td>Balboa</td><td>Blues</td></tr></table>`;
    expect(await blocks(html)).toEqual(["###### | Lundi | Mardi", "19h |  | Lindy débutants", "19h | Balboa | Blues"]);
  });
});

describe("text", () => {
  test("struck text is marked, and neighbouring spans stay apart", async () => {
    expect(await textOf('<p><del>13 mars</del> <span style="text-decoration: line-through">Bal</span></p>')).toBe(
      "~~13 mars~~ ~~Bal~~",
    );
    expect(await textOf('<p><span class="time">20:30</span><span class="price">15 CHF</span></p>')).toBe(
      "20:30 15 CHF",
    );
    expect(await textOf("<p><span>2</span><span>0 mars</span></p>")).toBe("20 mars");
  });

  test("menus go, but not dates in a menu, a footer or a hidden tab", async () => {
    const text = await textOf(`<nav><a href="/a">Accueil</a><a href="/c">Contact</a></nav>
      <nav><a href="/b">Bal du 13 mars</a></nav><div hidden>Stage le 20 mars</div><footer>Gala le 3 avril</footer>`);
    expect(text).toBe("[Bal du 13 mars](/b)\n\nStage le 20 mars\n\nGala le 3 avril");
  });

  test("a cookie notice goes, but not a wrapper or an event that is named after cookies", async () => {
    const text = await textOf(`<div class="has-cookie-banner"><p>Cours le lundi à 19h</p>
      <div class="event-cookie">Atelier cookies, tous les mardis</div>
      <div id="cookie-bar">Cookies help us. <button>Accept</button></div></div>`);
    expect(text).toBe("Cours le lundi à 19h\n\nAtelier cookies, tous les mardis");
  });

  test("what changes from one visit to the next leaves the text as it is", async () => {
    const page = (n) => `<script nonce="${n}">t=${n}</script><!-- ${n} -->
      <p>13 mars <a href="/bal;jsessionid=${n}?id=4&utm_source=${n}&fbclid=${n}&_wpnonce=${n}">Bal</a>
      <a href="/cdn-cgi/l/email-protection#${n}">mail</a></p><form><label>trap${n}</label><input value="${n}"></form>
      <p>Ce site utilise des cookies (${n}).</p><p>© 202${n} Swing</p>`;
    expect(await textOf(page(1))).toBe(await textOf(page(2)));
    expect(await textOf(page(1))).toContain("[Bal](/bal?id=4)");
  });

  test("text cannot pose as a heading, and holds no control character", async () => {
    expect(await textOf("<p># Ba\0l&#27; swing</p>")).toBe("\\# Bal swing");
  });

  test("no dated line is lost, whatever is wrapped around it", async () => {
    const tags = "div p li ul td tr table nav footer aside form label a h2 span select noscript dd pre".split(" ");
    const wrapper = fc.tuple(fc.constantFrom(...tags), fc.constantFrom("", "menu", "cookie", "card"), fc.boolean());
    await fc.assert(
      fc.asyncProperty(
        fc.array(fc.array(wrapper, { maxLength: 5 }), { minLength: 1, maxLength: 8 }),
        async (entries) => {
          const wrap = (inner, [tag, name, closed]) => `<${tag} class="${name}">${inner}${closed ? `</${tag}>` : ""}`;
          const text = await textOf(
            entries.map((wrappers, n) => wrappers.reduce(wrap, ` ${n + 1} mars Bal${n} `)).join(""),
          );
          for (const n of entries.keys()) expect(text).toContain(`${n + 1} mars Bal${n}`);
          expect(text).not.toMatch(/\n{3}/);
        },
      ),
      { seed: 4, numRuns: 500 },
    );
  });

  test.each([
    ["the header", Buffer.from([0x80, 0xe9]), "text/html; charset=iso-8859-1", "€é"],
    ["a meta element", Buffer.from('<meta charset="iso-8859-15">\xa4', "latin1"), "text/html", "€"],
    ["a byte order mark", Buffer.from("\ufeffé", "utf16le"), "text/html; charset=utf-8", "é"],
    ["UTF-8 under a stale declaration", Buffer.from('<meta charset="iso-8859-1">é'), "text/html", ">é"],
  ])("decodes by %s", (_, bytes, type, ending) => {
    expect(decodeText(bytes, type).slice(-ending.length)).toBe(ending);
  });

  test("nesting past the limit is refused, and up to it is read", async () => {
    await expect(convert("<div>".repeat(100_000))).rejects.toThrow("nesting limit of 1000");
    expect(await textOf(`${"<div>".repeat(999)}13 mars : Bal`)).toBe("13 mars : Bal");
  });
});

describe("select, ignore and markup", () => {
  const event = { "@type": "Event", name: "Gala", startDate: "2027-04-03T20:00" };
  const markup = `<script type="application/ld+json">${JSON.stringify(event)}</script>`;
  const html = `${markup}<p>Bienvenue</p><div id="a"><p>13 mars : Bal</p><p class="ad">Pub</p></div><ul id="none"></ul><script src="a.js"></script>`;

  test("only the selected part is read, less what is ignored", async () => {
    expect(await textOf(html, { select: ["#a", "#a p"], ignore: [".ad"] })).toBe("13 mars : Bal");
  });

  test("a selector that matches nothing is unreachable; one that matches an empty list is not", async () => {
    await expect(convert(html, { select: ["#gone"] })).rejects.toThrow("select matches nothing");
    expect(await textOf(html, { select: ["#none"] })).toBe("");
    expect(await textOf(html, { select: ["#gone"], isEntry: false })).toContain("Bal");
  });

  test("markup goes beside the text, or stands in for it", async () => {
    expect(await textOf(html)).toMatch(/Bal[\s\S]*2027-04-03 20:00 \| Gala/);
    expect(await textOf(html, { markup: "ignore" })).not.toContain("Gala");
    expect(await convert(html, { markup: "only" })).toMatchObject({ text: "", events: [{ title: "Gala" }] });
    await expect(convert("<p>13 mars : Bal</p>", { markup: "only" })).rejects.toThrow("no event in its markup");
  });

  test("a long listing's markup adds only the events that its text does not show", async () => {
    const events = Array.from({ length: 12 }, (_, n) => ({
      "@type": "Event",
      name: `Bal ${"ABCDEFGHIJKL"[n]}`,
      startDate: `2027-04-${n + 10}`,
    }));
    const shown = events.slice(1).map(({ name, startDate }) => `<p>${startDate.slice(8)} avril 2027 ${name}</p>`);
    const text = await textOf(`<script type="application/ld+json">${JSON.stringify(events)}</script>${shown.join("")}`);
    expect(text.match(/^2027-.*/gm)).toEqual(["2027-04-10 | Bal A"]);
  });
});

describe("choosing posters", () => {
  const posters = async (html) =>
    (await convert(html)).leads.posters.map((url) => url.replace("https://swing.example", ""));

  test("takes lazy, responsive, linked and background images, those named as posters first", async () => {
    const html = `<img src="data:image/gif;base64,R0" data-src="/lazy.jpg">
      <img src="/s.jpg" srcset="/s.jpg 300w, /m.jpg 1300w, /l.jpg 3000w">
      <a href="/full.jpg"><img src="/thumb.jpg" width="80"></a><div style="background:url('/affiche.png')"></div>`;
    expect(await posters(html)).toEqual(["/affiche.png", "/lazy.jpg", "/m.jpg", "/full.jpg"]);
  });

  test("leaves logos, icons, trackers and the footer", async () => {
    const html = `<p>13 mars : Bal</p><img src="/logo-2.png"><img src="/a.png" class="site-logo"><img src="/icons/b.png">
      <img src="/t.gif" width="1" height="1"><img src="/c.svg"><footer><img src="/d.jpg"></footer>`;
    expect(await posters(html)).toEqual([]);
  });

  test("leaves the thumbnails of a listing that gives its times in text, and says so", async () => {
    const cards = Array.from({ length: 8 }, (_, n) => `<li><img src="/${n}.jpg">${n + 1} mars, 20h30 : Bal</li>`);
    const { leads } = await convert(`<img src="/gala.jpg"><ul>${cards.join("")}</ul>`);
    expect(leads.posters).toEqual(["https://swing.example/gala.jpg"]);
    expect(leads.notes).toEqual([expect.stringContaining("8 images")]);
  });
});
