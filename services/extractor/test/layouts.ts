// Ways of laying out an agenda, and a reader that understands them all as a model would: from the text alone.

const MONTHS = ["mars", "avril", "mai"];
const dayOf = ({ day, month }) => `${day} ${MONTHS[month]} 2027`;
const mark = ({ cancelled }) => (cancelled ? " (annulé)" : "");
const badge = ({ cancelled }) => (cancelled ? ["ANNULÉ"] : []);
const line = (event) => `${dayOf(event)}, ${event.hour}h : ${event.title}, ${event.venue}${mark(event)}`;

function under(events, headingOf, blocksOf) {
  const headings = [...new Set(events.map(headingOf))];
  return headings.flatMap((heading) => [heading, ...events.filter((e) => headingOf(e) === heading).flatMap(blocksOf)]);
}

export const LAYOUTS = {
  list: (events) => events.map(line),
  "month headings": (events) =>
    under(
      events,
      (e) => `### ${MONTHS[e.month]} 2027`,
      (e) => [`samedi ${e.day}, ${e.hour}h : ${e.title}, ${e.venue}${mark(e)}`],
    ),
  "day lines": (events) => under(events, dayOf, (e) => [`${e.hour}h : ${e.title}, ${e.venue}${mark(e)}`]),
  "town labels": (events) =>
    under(
      events,
      (e) => `À ${e.town}`,
      (e) => [line(e)],
    ),
  "cancelled heading": (events) =>
    under(
      events,
      (e) => (e.cancelled ? "### Annulés" : "### Maintenus"),
      (e) => [line({ ...e, cancelled: false })],
    ),
  cards: (events) =>
    events.map((e) => [`### ${e.title}`, `${dayOf(e)}, ${e.hour}h`, `Lieu : ${e.venue}`, ...badge(e)].join("\n")),
  "a heading each": (events) =>
    events.flatMap((e) => [`### ${e.title}`, `${dayOf(e)}, ${e.hour}h`, `Lieu : ${e.venue}`, ...badge(e)]),
  "days over headings": (events) =>
    under(events, dayOf, (e) => [`### ${e.title}`, `Début : ${e.hour}h`, `Lieu : ${e.venue}`, ...badge(e)]),
  "loose paragraphs": (events) =>
    events.flatMap((e) => [e.title, `${dayOf(e)}, ${e.hour}h`, `Lieu : ${e.venue}`, ...badge(e)]),
};

export function pageText(layout, { events, price = 15, news = "Les inscriptions sont ouvertes.", foot = "Merci." }) {
  const about = `Notre école existe depuis longtemps. ${"On y danse beaucoup, et chacun y est le bienvenu. ".repeat(60)}`;
  const blocks = ["# École du Lac", "## Agenda", `Entrée : ${price} francs.`, ...LAYOUTS[layout](events)];
  return [...blocks, "## Nouvelles", news, "## Histoire", about, foot].join("\n\n");
}

export function read(text) {
  const records = [];
  let [context, open] = [{}, undefined];
  for (const row of text.split("\n")) {
    const price = /^Entrée : (.*)\.$/.exec(row)?.[1];
    const entry = /^(?:(?:samedi )?(\d+)(?: (\S+ 2027))?, )?(\d+)h : (.+), ([^(]+?)( \(annulé\))?$/.exec(row);
    const dated = /^(\d+ \S+ 2027)(?:, (\d+)h)?$/.exec(row);
    const title = /^(?:### )?(Bal .*)$/.exec(row)?.[1];
    if (row === "[…]") open = undefined;
    else if (price) context.price = price;
    else if (/^### \S+ 2027$/.test(row)) context.month = row.slice(4);
    else if (/^### (Annulés|Maintenus)$/.test(row)) context.cancelled = row === "### Annulés";
    else if (row.startsWith("À ")) context.town = row.slice(2);
    else if (row === "Tout est annulé cette saison.") context = { ...context, all: true };
    else if (entry) {
      const [, day, month = context.month, hour, name, venue, cancelled] = entry;
      const evidence = entry[2]
        ? `${day} ${month}, ${hour}h`
        : day
          ? `samedi ${day}, ${hour}h`
          : `${context.day} … ${hour}h`;
      const start = `${day ? `${day} ${month}` : context.day} ${hour}h`;
      records.push({
        title: name,
        start,
        venue,
        town: context.town,
        cancelled: Boolean(cancelled || context.cancelled),
        evidence,
      });
    } else if (title) {
      open = { title, cancelled: false };
      records.push(open);
    } else if (dated?.[2] && open) Object.assign(open, { start: `${dated[1]} ${dated[2]}h`, evidence: row });
    else if (dated) context.day = dated[1];
    else if (row.startsWith("Début : ") && open)
      Object.assign(open, { start: `${context.day} ${row.slice(8)}`, evidence: `${context.day} … ${row}` });
    else if (row.startsWith("Lieu : ") && open) open.venue = row.slice(7);
    else if (row === "ANNULÉ" && open) open.cancelled = true;
  }
  return records
    .filter(({ start }) => start)
    .map((record) => ({ ...record, price: context.price, cancelled: record.cancelled || Boolean(context.all) }));
}
