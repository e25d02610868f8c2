import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { textOfAnswer } from "../src/formats/decode.ts";
import convertOnThread from "../src/html/html-thread.ts";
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
    expect(await blocks(html)).toEqual(["###### | Lundi | Mardi", "19h | | Lindy débutants", "19h | Balboa | Blues"]);
  });
});

describe("entries that share a block", () => {
  test("a title that comes back among other titles is kept, with its own date", async () => {
    expect(
      await textOf("<article><h3>Bal</h3><p>5 mars</p><h3>Stage</h3><p>6 mars</p><h3>Bal</h3><p>7 mars</p></article>"),
    ).toContain("6 mars\n### Bal\n7 mars");
  });

  test.each([
    ["a day's list", '<div><h3>3 mars</h3><p><a href="/e/a">Bal</a><br><a href="/e/b">Jam</a></p></div>'],
    ["lines under their dates", '<p>3 mars<br><a href="/e/a">Bal</a><br>4 mars<br><a href="/e/b">Jam</a></p>'],
    ["titles", '<li>3 mars<h3><a href="/e/a">Bal</a></h3><h3><a href="https://jam.example/e/b">Jam</a></h3></li>'],
    ["weekly classes", '<ul><li><a href="/e/a">Lindy</a> lundi 19h<li><a href="/e/b">Blues</a> mardi 20h</ul>'],
    [
      "titles like side links",
      '<p>3 mars <a href="/tag-der-tuer/e/a">Tag</a><p>4 mars <a href="/share-it/e/b">Jam</a>',
    ],
  ])("each keeps its own link: %s", async (_, html) => {
    expect(await textOf(html)).toMatch(/\/e\/a\).*\/e\/b\)/s);
  });

  test("the picture that bears the title leads to the entry's page, rather than the till", async () => {
    const html =
      '<li><a href="/e/1"><img src="/t.svg" alt="Bal"></a><h3>Bal</h3>1 mars <p><a href="/till/1">Tickets</a></li>';
    expect(await textOf(html)).toBe("### [Bal](/e/1)\n1 mars");
  });
});

describe("timetables", () => {
  test("a class keeps its day when it is a heading, spans two days, or leaves a tag open", async () => {
    const html = `<table><tr><th><th>Lundi<th>Mardi<tr><td>19h<td><td><h4>Lindy</h4>
      <tr><td>20h<td colspan=2>Pratique<tr><td><font>21h<td><font>Blues<td><p>Shag</table>`;
    expect((await blocks(html)).slice(1)).toEqual(["19h | | Lindy", "20h | Pratique | Pratique", "21h | Blues | Shag"]);
  });

  test("tags left open in a long table are no nesting", async () => {
    expect(await blocks(`<table>${"<tr><td><font>3 mars<td><font>Bal".repeat(400)}</table>`)).toHaveLength(400);
  });

  test("each panel is given the title of its tab", async () => {
    const tab = (id, day) => `<li><a data-toggle="tab" href="#${id}">${day}</a>`;
    const html = `<ul class="nav nav-tabs">${tab("a", "Lundi")}${tab("b", "Mardi")}</ul>
      <div id="a">Lindy 19h</div><div id="b">Blues 19h</div>`;
    expect(await textOf(html)).toContain("## Lundi\nLindy 19h\n\n## Mardi\nBlues 19h");
  });
});

describe("text", () => {
  test.each([
    ["a class in a form", "<form><select><option>Lindy mardi 19h</select></form>", "Lindy mardi 19h"],
    ["a class in a menu", '<nav><a href="/l">Lindy mardi 19h</a></nav>', "Lindy mardi 19h"],
    ["a social dance", '<div class="social"><a href="/s"><h3>Spring Social</h3></a></div>', "Spring Social"],
    ["a post about consent", '<article class="tag-consent"><h2>Consent in dancing</h2></article>', "Consent in"],
    ["a baking class", '<p class="cookie-class">We use cookies and cream. Saturdays 10am</p>', "Saturdays 10am"],
    [
      "a post's title in its header",
      '<header><h2><a href="/gala">Gala</a></h2></header><p>3 mars</p>',
      "[Gala](/gala)",
    ],
    ["a date in a drawing", "<svg><title>Icon</title><text>14 mars</text></svg> Bal", "14 mars Bal"],
    ["the date of a time", '<p><time datetime="2027-03-06T20:00">20:00</time> Jam</p>', "(2027-03-06)"],
    ["the date of a day's cell", '<div data-date="2027-03-06"><b>6</b> Jam</div>', "(2027-03-06)"],
    ["a number before a date", '<p><a href="/">Level 2</a><span>5 July</span></p>', "Level 2 5 July"],
  ])("keeps %s", async (_, html, expected) => {
    expect(await textOf(html)).toContain(expected);
  });

  test("what a card says twice is written once", async () => {
    const excerpt = "An evening of swing with a live band, and a lesson for beginners";
    const html = `<h3>0 events, 2</h3><li><p>8:00 pm</p><h3>Bal</h3><p>March 3 @ 8:00 pm</p>
      <p>${excerpt}</p><p>${excerpt} too.</p><p>Info Tickets</p></li>`;
    expect(await textOf(html)).toBe(`### Bal\nMarch 3 @ 8:00 pm\n${excerpt} too.`);
  });

  test("headings nested to the limit are read", async () => {
    expect(await textOf(`${"<h2><div>x ".repeat(490)}13 mars : Bal`)).toContain("13 mars : Bal");
  });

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
      <p>Ce site utilise des cookies (${n}).</p><p>© 202${n} Swing</p><span hidden>a81f0c77e${n}</span>
      <p>14 mars <a href="/jam?__hstc=${n}&gad_source=${n}">Jam</a></p>
      <div id="cookie-banner">Cookie list updated on ${n} March 2027. <button>Accept</button></div>`;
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
    ["UTF-8 when nothing is declared", Buffer.from("<p>é"), "text/html", ">é"],
    ["UTF-8 in a calendar that quotes HTML", Buffer.from('<meta charset="iso-8859-1">é'), "", ">é", "calendar"],
  ])("decodes by %s", (_, bytes, contentType, ending, format = "page") => {
    expect(textOfAnswer(bytes, { contentType, format }, {}).slice(-ending.length)).toBe(ending);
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

  test("markup that stands in for the text and cannot be read is no empty list, even on a page that leads on", async () => {
    const link = '<a href="/events/gala">Gala</a>';
    const settings = { markup: "only", follow: ["/events/*"] };
    const broken = `<script type="application/ld+json">{"@type":"Event","startDate":}{{]</script>${link}`;
    await expect(convert(broken, settings)).rejects.toThrow("not being valid JSON");
    expect(await convert(link, settings)).toMatchObject({ events: [] });
  });

  test("a blank answer is refused on a conversion thread too", async () => {
    const task = { body: Buffer.alloc(10_000, " "), url: "http://127.0.0.1/", settings: { url: "http://127.0.0.1/" } };
    await expect(convertOnThread(task)).rejects.toThrow("the answer is blank");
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
    const timed = JSON.stringify(events.map((event) => ({ ...event, startDate: `${event.startDate}T20:30` })));
    expect(await textOf(`<script type="application/ld+json">${timed}</script>${shown.join("")}`)).toContain(
      "2027-04-11 20:30 | Bal B",
    );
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

  test.each([
    ["named as one in the footer", '<footer><img src="/p.jpg" alt="Affiche du bal"></footer>'],
    ["of partner dancing", '<img src="/p.jpg" alt="Partner dance workshop">'],
    ["in a style sheet", "<style>.logo{background:url(/logo.png)} .a{background:url('/p.jpg')}</style><h1>Gala</h1>"],
    ["in a drawing", '<svg><image href="/p.jpg"/></svg>'],
  ])("takes a poster %s", async (_, html) => {
    expect(await posters(html)).toEqual(["/p.jpg"]);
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
