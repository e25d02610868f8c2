import { agendaPage } from "./installation.ts";

/** A page is known by its address, so this one is fixed, and the installation's site answers for it as a proxy. */
const ORIGIN = "http://127.0.0.1:8";

const CALENDAR =
  "BEGIN:VCALENDAR\r\nBEGIN:VEVENT\r\nUID:1\r\nDTSTART:20270303T180000Z\r\nRRULE:FREQ=WEEKLY\r\n" +
  "SUMMARY:Cours de lindy hop\r\nEND:VEVENT\r\nEND:VCALENDAR\r\n";

/** The sources that the backups in `test/released` were made from. */
export function serveReleasedSite({ site, env, configure }, venue = "Grange") {
  const events = [
    { title: "Bal d'été", start: "2027-06-12T20:30", venue },
    { title: "Stage de balboa", start: "2027-04-10T14:00", venue: "Studio" },
    { title: "Thé dansant", start: "2027-05-09T15:00", venue: "Kiosque" },
  ];
  env.HTTP_PROXY = site.url;
  site.pages.set(`${ORIGIN}/agenda`, agendaPage("Agenda", events));
  site.pages.set(`${ORIGIN}/cours.ics`, { type: "text/calendar", body: CALENDAR });
  configure({
    sources: [
      { key: "school", url: `${ORIGIN}/agenda` },
      { key: "classes", url: `${ORIGIN}/cours.ics`, autoPublish: true },
    ],
  });
}
