import { agendaPage } from "./installation.ts";

/** Too long to share a request, so that each page has a fate of its own. */
const HISTORY = `<h2>Notre école</h2><p>${"Nous enseignons la danse à tous les âges, dans la bonne humeur. ".repeat(40)}</p>`;

export const eventOf = (school, number) => ({
  title: `Soirée ${number} de l'école ${school}`,
  start: `${new Date(Date.UTC(2027, 5, number)).toISOString().slice(0, 10)}T20:30`,
  venue: `Salle ${school}`,
});

/** Serves and configures `count` schools with two events each. Returns a function that gives one a further event. */
export function addSchools(vigie, count, { short = false } = {}) {
  const events = Array.from({ length: count }, (_, school) => [eventOf(school, 1), eventOf(school, 2)]);
  const serve = (school) =>
    vigie.site.pages.set(`/${school}`, agendaPage(`École ${school}`, events[school]) + (short ? "" : HISTORY));
  for (const school of events.keys()) serve(school);
  vigie.configure({
    sources: events.map((_, school) => ({ key: `school-${school}`, url: `${vigie.site.url}/${school}` })),
  });
  return (...schools) => {
    for (const school of schools) {
      events[school].push(eventOf(school, events[school].length + 1));
      serve(school);
    }
  };
}

export const schoolOf = (document) => Number(/\/(\d+)$/.exec(document.attributes.url)[1]);

/** The schools whose pages reached the model since the last call, each as often as it did. */
export const schoolsSent = (vigie) =>
  vigie
    .takeSent()
    .map(schoolOf)
    .sort((a, b) => a - b);

/** A promise, with the function that resolves it. */
export function gate() {
  let open = null;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return { open, opened };
}
