import { columnKey } from "../table.ts";

/**
 * The names that each part of an event goes by, the best first. `start` and `end` take dates and times alike, since
 * "Début" holds one in some files and the other in others.
 */
const NAMES = {
  uid: "uid, id, event id, identifiant, kennung",
  title:
    "title, titre, titel, summary, subject, objet, betreff, event name, event title, intitulé, event, événement, évènement, veranstaltung, name, nom, bezeichnung",
  start:
    "start, date, start date, start time, time, starts, starts at, begins, dtstart, when, from, datetime, début, date de début, date début, heure de début, heure début, heure, horaire, horaires, quand, du, de, datum, beginn, startdatum, startzeit, uhrzeit, zeit, von, beginnt am, beginnt um, anfang, wann",
  end: "end, end date, end time, ends, ends at, dtend, to, until, fin, date de fin, date fin, heure de fin, heure fin, au, à, ende, enddatum, endzeit, bis, endet am, endet um",
  allDay: "all day, all day event, journée entière, toute la journée, ganztägig, ganztägiges ereignis",
  timezone: "timezone, zone, tz, fuseau horaire, fuseau, zeitzone",
  venue: "venue, venue name, location, lieu, salle, veranstaltungsort, place, where, emplacement, endroit, ort",
  address: "address, adresse, street, rue, strasse, straße, anschrift",
  town: "town, city, ville, localité, commune, stadt",
  organiser: "organiser, organizer, organisateur, organisatrice, veranstalter, school, école",
  price: "price, cost, prix, tarif, tarifs, entrée, preis, eintritt, kosten",
  url: "url, link, lien, website, site web, site, webseite",
  description: "description, beschreibung, details, notes, remarques, bemerkungen",
  state: "state, état",
  status: "status, statut",
  recurrence: "recurrence, rrule, wiederholung",
  private: "private, privé, privat",
  task: "task",
};
export type Part = keyof typeof NAMES;

const PARTS = new Map(
  Object.entries(NAMES).flatMap(([part, names]) =>
    names.split(", ").map((name, rank) => [columnKey(name), { part: part as Part, rank }] as const),
  ),
);

/** "Event Start Date" and "Prix (CHF)" are known by their main words. */
function lookUp(name: string) {
  const key = columnKey(name.slice(0, 100).replace(/\(.*\)/, ""));
  return PARTS.get(key) ?? PARTS.get(key.replace(/^event/, ""));
}

export function isEventHeader(cells: string[]): boolean {
  const parts = cells.map((cell) => lookUp(cell)?.part);
  return parts.includes("title") && parts.includes("start");
}

export interface ColumnMap {
  /** The columns of each part, the best first. */
  parts: Map<Part, string[]>;
  /** The owner's own fields, each with its column. */
  fields: [field: string, column: string][];
  unused: string[];
}

export function mapColumns(columns: string[], fieldNames: string[]): ColumnMap {
  const fieldOf = new Map(fieldNames.map((field) => [columnKey(field), field]));
  const map: ColumnMap = { parts: new Map(), fields: [], unused: [] };
  for (const column of columns.toSorted((a, b) => (lookUp(a)?.rank ?? 0) - (lookUp(b)?.rank ?? 0))) {
    const [field, part] = [fieldOf.get(columnKey(column)), lookUp(column)?.part];
    const earlier = (part && map.parts.get(part)) ?? [];
    if (field) map.fields.push([field, column]);
    else if (part && (earlier.length === 0 || part === "start" || part === "end"))
      map.parts.set(part, [...earlier, column]);
    // Beside a venue, "Ort" is the town.
    else if (columnKey(column) === "ort" && !map.parts.has("town")) map.parts.set("town", [column]);
    else map.unused.push(column);
  }
  return map;
}
