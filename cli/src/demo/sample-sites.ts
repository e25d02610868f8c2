import { answerWith, readEvents, type Script, type SitePage, writeEvent } from "@vigie/scripted";
import poster from "./poster.jpg";

interface School {
  name: string;
  intro: string;
  /** The day of the demo on which each is announced, its start, its title and its venue. */
  events: [number, string, string, string][];
  poster?: string;
}

export const SCHOOLS: Record<string, School> = {
  "swing-du-lac": {
    name: "Swing du Lac",
    intro: "Lindy hop et charleston au bord de l'eau. Pas besoin de venir à deux.",
    events: [
      [1, "2027-03-06T20:30", "Soirée swing avec orchestre", "Hangar à bateaux"],
      [1, "2027-03-14T14:00", "Stage de charleston débutant", "Studio du Port"],
      [1, "2027-03-20T20:30", "Nuit du balboa", "Hangar à bateaux"],
      [2, "2027-04-10T15:00", "Thé dansant sur le quai", "Quai des Cygnes"],
    ],
  },
  "tango-des-halles": {
    name: "Tango des Halles",
    intro: "Milongas et pratiques guidées, au cœur de la vieille ville.",
    events: [
      [1, "2027-03-12T21:00", "Milonga de mars", "Les Halles"],
      [1, "2027-03-21T17:00", "Pratique guidée", "Salle du Beffroi"],
      [3, "2027-04-09T21:00", "Milonga aux chandelles", "Les Halles"],
    ],
  },
  "salsa-du-moulin": {
    name: "Salsa du Moulin",
    intro: "Salsa cubaine et bachata pour tous les niveaux.",
    events: [
      [1, "2027-03-13T21:30", "Noche cubana", "Le Moulin"],
      [3, "2027-04-03T10:00", "Initiation à la bachata", "Le Moulin"],
    ],
  },
  "bal-des-tilleuls": {
    name: "Le Bal des Tilleuls",
    intro: "Notre prochain bal : tout est sur l'affiche.",
    events: [],
    poster: "/affiche.jpg",
  },
  "folk-en-grange": {
    name: "Folk en Grange",
    intro: "Mazurkas, bourrées et cercles circassiens, avec musiciens.",
    events: [
      [1, "2027-03-19T20:00", "Bal folk de l'équinoxe", "La Grange aux Hirondelles"],
      [3, "2027-04-17T14:00", "Atelier de bourrée", "La Grange aux Hirondelles"],
    ],
  },
  "claquettes-et-cie": {
    name: "Claquettes & Cie",
    intro: "Le programme de la nouvelle saison paraîtra bientôt. Merci de votre patience !",
    events: [],
  },
};

function pageOf({ name, intro, events, poster }: School, day: number): string {
  const items = events
    .filter(([from]) => from <= day)
    .map(([, start, title, venue]) => `<li>${writeEvent({ start, title, venue })}</li>`);
  const heading = name.replace("&", "&amp;");
  return `<!doctype html><html lang="fr"><meta charset="utf-8"><title>${heading}</title>
<h1>${heading}</h1><p>${intro}</p><h2>Agenda</h2><ul>${items.join("")}</ul>
${poster ? `<img src="${poster}" width="600" height="848" alt="Affiche">` : ""}</html>`;
}

/** The schools' pages as they stand on a day of the demo, by path. */
export function pagesOn(day: number): [string, SitePage][] {
  const pages = Object.entries(SCHOOLS).map(([key, school]): [string, SitePage] => [`/${key}`, pageOf(school, day)]);
  return [...pages, ["/affiche.jpg", { type: "image/jpeg", body: Buffer.from(poster, "base64") }]];
}

/** The script cannot see, so it is told what the poster says. */
const POSTER_TEXT = "samedi 27 mars 2027, 20h30 : Grand bal du printemps, Salle des Tilleuls";

export const readsSampleSites: Script = (request) =>
  answerWith(request, ({ text }) => readEvents(request.images > 0 ? POSTER_TEXT : text));
