// Events, and the ways in which sites lay them out. Each keeps the one line that the scripted model can read.
import { addDays } from "@vigie/runtime";
import { writeEvent } from "@vigie/scripted";

const KINDS = ["Soirée swing", "Stage de balboa", "Milonga", "Bal folk", "Pratique de blues", "Concert", "Thé dansant"];
const BLURBS = [
  "Initiation offerte en début de soirée, sans partenaire ni inscription.",
  "Deux sets de l'orchestre, puis nos DJ jusqu'à la fermeture.",
  "Places limitées : pensez à réserver auprès du secrétariat.",
  "Bar et petite restauration sur place. Chaussures propres exigées sur le parquet.",
  "Tous les niveaux sont les bienvenus.",
];

/** An event in the six months after `today`. */
export function newEvent({ pick, between, name, word }, today) {
  return {
    title: `${pick(KINDS)} avec ${name()} ${name()}`,
    start: `${addDays(today, between(3, 180))}T${between(14, 21)}:${pick(["00", "15", "30"])}`,
    venue: `Salle ${name()}`,
    blurb: pick(BLURBS),
    price: `${between(8, 45)} CHF`,
    path: `/agenda/${word()}`,
  };
}

const monthName = new Intl.DateTimeFormat("fr", { month: "long", year: "numeric", timeZone: "UTC" });
const each = (events, write) => events.map((event) => write(writeEvent(event), event)).join("\n");
const bullets = (events) => `<ul>${each(events, (line) => `<li>${line}</li>`)}</ul>`;

function byMonth(events) {
  const months = [...new Set(events.map(({ start }) => start.slice(0, 7)))];
  const within = (month) => events.filter(({ start }) => start.startsWith(month));
  return months.map((month) => `<h3>${monthName.format(new Date(month))}</h3>${bullets(within(month))}`).join("\n");
}

const LAYOUTS = [
  bullets,
  byMonth,
  (events) => each(events, (line, { blurb }) => `<p>${line}<br>${blurb}</p>`),
  (events) => `<p>${each(events, (line) => `${line}<br>`)}</p>`,
  (events) => each(events, (line, { blurb, price }) => `<h3>${line}</h3><p>${blurb}</p><p>Entrée : ${price}</p>`),
  (events) =>
    each(
      events,
      (line, { blurb, path }) =>
        `<article class="card"><h3>${line}</h3><p>${blurb}</p><p><a href="${path}">En savoir plus</a></p></article>`,
    ),
  (events) =>
    `<table><tr><th>Entrée</th><th>Quand et où</th></tr>${each(events, (line, { price }) => `<tr><td>${price}</td><td>${line}</td></tr>`)}</table>`,
];

/** In ASCII, so that it can go into a page of any encoding. */
export function listing(events, layout) {
  const sorted = events.toSorted((a, b) => a.start.localeCompare(b.start));
  const html = `<section><h2>Prochains rendez-vous</h2>${LAYOUTS[layout % LAYOUTS.length](sorted)}</section>`;
  return html.replace(/[^\0-\x7f]/g, (char) => `&#${char.charCodeAt(0)};`);
}
