import { expect, test } from "vitest";
import { movedToHome } from "../src/walls/moved-home.ts";
import { convert } from "./support/reading.ts";

const script = '<script src="/app.js"></script>';
const sidebar = "<aside><p>Prochain bal le 13 mars</p></aside>";

test.each([
  ["bot challenge", "<title>Just a moment...</title><p>Enable JavaScript and cookies to continue</p>"],
  ["bot challenge", "<title>swing.example</title><p>Please verify you are a human</p>"],
  ["bot challenge", '<meta http-equiv="refresh" content="0;/.well-known/sgcaptcha/?r=%2F">'],
  ["bot challenge", "<title>Access Denied</title><p>You have been blocked. Time: 2027-03-01 10:00</p>"],
  [
    "cookie notice",
    '<h1>Swing</h1><div class="consent"><p>Nous utilisons des cookies.</p><button>Accepter</button></div>',
  ],
  [
    "cookie notice",
    "<h1>Your privacy</h1><p>We use cookies to improve this site.</p><button>Accept all</button><button>Manage options</button>",
  ],
  ["cookie notice", `<title>Before you continue</title><p>${"Data is used to deliver services. ".repeat(30)}</p>`],
  ["render: true", `<title>Swing</title><div id="root"></div>${script}`],
  ["render: true", `<header><img src="/hero.jpg">Swing Club</header><div id="app"><p>Loading…</p></div>${script}`],
  ["render: true", `<noscript>You need to enable JavaScript to run this app.</noscript><p>Swing Club</p>${script}`],
  ["render: true", `<h1>Agenda</h1><div id="events">Chargement...</div>${script}`],
  ["render: true", `<h1>Agenda</h1><div id="events"></div>${script}`],
  ["suspended", "<title>Account Suspended</title><p>This Account has been suspended.</p>"],
  ["suspended", "<h1>swing.example</h1><p>This domain is for sale!</p>"],
  ["maintenance", "<h1>Error establishing a database connection</h1>"],
  ["maintenance", "<p>Notre site est actuellement en maintenance.</p>"],
  ["not found", `<title>Page introuvable – Swing Club</title><h1>Oups !</h1>${sidebar}`],
  ["not found", `<body class="error404"><h1>Perdu ?</h1>${sidebar}`],
  ["not found", "<title>Swing</title><h1>404</h1><p>Retour</p>"],
  ["not found", "<title>Swing</title><p>Sorry, the page you are looking for could not be found.</p>"],
  ["not found", "<title>Fehler 404: Seite nicht gefunden</title><p>Zur Startseite</p>"],
  ["not found", "<h1>Hoppla!</h1><p>Die gewünschte Seite konnte leider nicht gefunden werden.</p>"],
  ["bot challenge", "<title>Test de sécurité</title><p>Merci de patienter</p>"],
  ["bot challenge", "<h1>Your access to this site has been limited</h1><p>Generated on 1 Mar 2027 10:00</p>"],
  ["bot challenge", "<iframe>Request unsuccessful. Incapsula incident ID: 1</iframe>"],
  ["render: true", `<div id="app"><h1>{{ title }}</h1><p>{{ event.name }}</p></div>${script}`],
  ["parked", "<h1>It works!</h1>"],
  ["an error", "<b>Fatal error</b>: Uncaught Error in /var/www/index.php"],
  ["login", '<h1>Members</h1><form><input type="password"><button>Enter</button></form>'],
])("a wall is unreachable: %s, %#", async (reason, html) => {
  await expect(convert(html)).rejects.toThrow(reason);
});

test.each([
  ["only a poster", `<img src="/soiree.jpg">${script}`],
  ["a poster under a cookie notice", '<img src="/soiree.jpg"><div id="cookies">We use cookies. OK</div>'],
  ["no events", `<h1>Agenda</h1><p>Aucun événement.</p><noscript>Please enable JavaScript</noscript>${script}`],
  ["no events, said in a heading", `<h1>Events</h1><h2>No upcoming events</h2>${script}`],
  ["a summer break", `<h1>Agenda</h1><p>Reprise en automne.</p><div id="cookies">We use cookies. OK</div>${script}`],
  ["an event with a wall's name", "<title>Access Denied</title><h1>Access Denied</h1><p>Live, 13 March, 8 pm</p>"],
  ["a party with a wall's name", "<title>404 Not Found</title><h1>404 Not Found</h1><p>13 March, 9 pm</p>"],
  ["a login in its sidebar", '<h1>Agenda</h1><p>Reprise en automne.</p><aside><input type="password"></aside>'],
  ["a club with a wall's name", "<title>Agenda | 404</title><h1>404</h1><p>13 mars : Bal</p>"],
  [
    "a band with a wall's name",
    "<title>Not Found | Le Caveau</title><h1>Not Found</h1><p>Concert le 13 mars à 20h30</p>",
  ],
  [
    "a hall under maintenance",
    "<h1>Cours</h1><p>The hall is under maintenance, so Monday's class at 7 pm is in room B.</p>",
  ],
  ["a contact form with a captcha", `<p>Cours le lundi à 19h</p><div class="g-recaptcha"></div>${script}`],
  ["weekly classes beside an empty widget", `<p>Lindy hop tous les lundis à 19h</p><div id="app"></div>${script}`],
  [
    "events in markup alone",
    `<div id="root"></div>${script}<script type="application/ld+json">{"@type":"Event","name":"Bal","startDate":"2027-03-13"}</script>`,
  ],
])("a page with %s is no wall", async (_, html) => {
  expect((await convert(html)).leads.format).toBe("page");
});

test("a page with no date, whose list is left for scripts to fill, is not read as empty", async () => {
  const prose = `<p>${"Notre école vous accueille pour danser le swing. ".repeat(12)}</p>${script}`;
  const about = `${prose}<div id="events"></div>`;
  await expect(convert(about)).rejects.toThrow("render: true");
  for (const [html, settings] of [
    [about, { isEntry: false }],
    [`${about}<p>Aucune soirée pour le moment.</p>`],
    [`${prose}<div id="app"></div>`],
  ])
    expect((await convert(html, settings)).leads.notes).toEqual([expect.stringContaining("render: true")]);
  for (const rest of ["<aside>13 mars : Bal</aside>", "<p>13 marca 2027: Bal</p>", "<p>Lindy hop tous les mardis</p>"])
    expect((await convert(about + rest)).text).toMatch(/Bal|Lindy/);
  for (const id of ["event-modal", "prevent-scroll"])
    expect((await convert(`${prose}<div id="${id}"></div>`)).leads.notes).toEqual([]);
  expect((await convert(about, { select: ["#events"] })).text).toBe("");
  expect((await convert(`${about}<p>13 mars : Bal</p>`)).leads.notes).toEqual([]);
  expect((await convert(`<p>Aucun événement.</p>${about}`)).leads.notes).toEqual([]);
});

test.each([
  ["/agenda", "/", true],
  ["/agenda", "/fr/index.html", true],
  ["/?page_id=12", "/?lang=fr", true],
  ["/agenda", "https://www.swing.example/", true],
  ["/", "/fr/", false],
  ["/index.php", "/", false],
  ["/agenda", "/#agenda", false],
  ["/agenda", "/?page_id=12", false],
  ["/agenda", "https://agenda.example/", false],
])("a redirect from %s to %s leads home: %s", (from, to, expected) => {
  const site = "https://swing.example";
  expect(movedToHome(new URL(from, site), new URL(to, site))).toBe(expected);
});
