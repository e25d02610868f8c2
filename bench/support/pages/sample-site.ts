// A made-up dance school's page, less its events: 30 to 150 KB, of which styles, scripts and menus are the most.

const TOPICS = [
  ...["Notre école", "Les cours", "Tarifs et abonnements", "L'équipe", "Location de la salle", "Questions fréquentes"],
  ...["Cours particuliers", "Notre histoire", "Accès", "Devenir membre", "Nos partenaires", "Règlement"],
];
const SUBJECTS = ["Notre équipe", "L'association", "Chaque professeur", "Le comité", "L'école", "La troupe"];
const VERBS = ["propose", "prépare", "défend", "fait découvrir", "transmet", "développe", "encourage"];
const OBJECTS = [
  ...["une pédagogie fondée sur l'écoute de la musique", "le répertoire des grands orchestres", "les pas de base"],
  ...["un parcours complet, du premier cours à la scène", "l'improvisation à deux", "le plaisir de danser en société"],
];
const ENDINGS = [
  ...["dans une salle lumineuse au parquet de chêne", "pour les adultes comme pour les adolescents"],
  ...["avec le soutien de la commune et de nos bénévoles", "en petits groupes, où les partenaires tournent"],
  ...["à un rythme qui laisse à chacun le temps de progresser", "sans qu'il soit nécessaire de venir accompagné"],
];

function repeatTo(length, make) {
  let text = "";
  while (text.length < length) text += make();
  return text;
}

export function sampleSite({ between, pick, some, word, name }) {
  const school = `École ${name()}`;
  const sentence = () => `${pick(SUBJECTS)} ${pick(VERBS)} ${pick(OBJECTS)}, ${pick(ENDINGS)}.`;
  const paragraph = () => `<div class="block block-${word()}"><p>${some(1, 4, sentence).join(" ")}</p></div>`;
  const link = () => `<li class="menu-item menu-item-${between(1, 999)}"><a href="/${word()}">${name()}</a></li>`;
  const links = (least, most) => `<ul>${some(least, most, link).join("")}</ul>`;
  const icon = () =>
    `<svg viewBox="0 0 99 99" aria-hidden="true"><path d="M${some(40, 160, () => between(0, 99)).join(" ")}z"/></svg>`;
  const price = () => `<tr><td>Formule ${name()}</td><td>${between(15, 600)} CHF</td></tr>`;
  const extras = [() => "", () => `<table>${some(3, 8, price).join("")}</table>`, () => links(3, 8), icon];
  const section = (index) =>
    `<section class="row"><div class="column"><h2>${TOPICS[index]}</h2>${some(2, 6, paragraph).join("")}${pick(extras)()}</div></section>`;

  const menu = `<nav><ul>${some(4, 9, () => `<li><a href="/${word()}">${name()}</a>${links(3, 9)}</li>`).join("")}</ul></nav>`;
  const header = `<header>${icon()}${menu}</header><main><h1>${school}</h1>`;
  const sections = some(2, TOPICS.length, section);
  const footer = `</main><footer>${links(6, 20)}${some(2, 5, icon).join("")}<p>${school}, rue ${name()} ${between(1, 80)}</p></footer>
<div id="cookie-notice"><p>Ce site utilise des cookies pour mesurer son audience.</p><button>Accepter</button></div>`;

  const written = header.length + sections.join("").length + footer.length;
  const code = Math.max(4000, between(30_000, 145_000) - written);
  const rule = () => `.${word()}{margin:${between(0, 40)}px auto;color:#${between(100, 999)};display:flex}`;
  const routine = () => `function ${word()}(e,t){return e&&e.${word()}?t.${word()}(e,${between(0, 999)}):null}`;
  const head = `<!doctype html><html lang="fr"><head><meta charset="utf-8"><title>${school}</title>
<meta name="viewport" content="width=device-width"><style>${repeatTo(code * 0.45, rule)}</style>
<script>${repeatTo(code * 0.4, routine)}</script></head><body>`;
  const place = between(0, sections.length);
  return [
    head + header + sections.slice(0, place).join("\n"),
    sections.slice(place).join("\n") + footer,
    `<script>${repeatTo(code * 0.15, routine)}</script></body></html>`,
  ].map((part) => Buffer.from(part));
}
