import { groupBy } from "@vigie/contracts";
import { type AgendaEntry, eventOf } from "@vigie/records";
import { Document, useVisit } from "../ui/document.tsx";
import { withQuery } from "../ui/format.ts";
import { Badge, Link, Outside } from "../ui/parts.tsx";
import { linkOf, placeOf, posterPath } from "./item.ts";
import { hoursText, type Locale, lastsDays, longDay, WORDS } from "./words.ts";

const PAGE_SIZE = 100;

function Entry({ entry, locale }: { entry: AgendaEntry; locale: Locale }) {
  const { base, config } = useVisit();
  const { record, title, state, description, start, end = "", allDay } = entry;
  const { price, organiser, timezone } = eventOf(record);
  const [link, poster, words] = [linkOf(record), posterPath(record), WORDS[locale]];
  const details = [
    lastsDays(entry) && `${words.until} ${longDay(end, locale)}`,
    !allDay && timezone !== config.timezone && timezone,
    placeOf(record, entry),
    organiser,
    price,
  ];
  return (
    <li class={state ? "entry off" : "entry"}>
      <time datetime={start}>{hoursText(entry, locale)}</time>
      <div>
        <h3>
          {state && <Badge tone={state === "cancelled" ? "bad" : "warn"}>{words[state]}</Badge>}{" "}
          <span class="name">{link ? <Outside url={link}>{title}</Outside> : title}</span>
        </h3>
        <p class="muted">{details.filter(Boolean).join(" · ")}</p>
        {description && <p class="summary">{description}</p>}
      </div>
      {poster && (
        <Link to={poster}>
          <img src={base + poster} alt={`${words.posterOf} ${title}`} loading="lazy" />
        </Link>
      )}
    </li>
  );
}

interface Agenda {
  title: string;
  locale: Locale;
  today: string;
  entries: AgendaEntry[];
  page: number;
}

export function AgendaPage({ title, locale, today, entries, page }: Agenda) {
  const { base, root, config } = useVisit();
  const words = WORDS[locale];
  const other = locale === "fr" ? "en" : "fr";
  const to = (path: string, number = 1, lang = locale) =>
    withQuery(path, { lang: lang === config.locale ? undefined : lang, page: number > 1 ? number : undefined });
  // A festival that began yesterday is on today.
  const dayShown = (entry: AgendaEntry) => (entry.start < today && lastsDays(entry) ? today : entry.start.slice(0, 10));
  const days = groupBy(entries.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE), dayShown);
  const more = entries.length > page * PAGE_SIZE;
  const head = <link rel="alternate" type="application/rss+xml" title={title} href={base + to("/agenda.rss")} />;
  return (
    <Document title={title} lang={locale} head={head}>
      <main class="agenda">
        <header class="row spread">
          <h1>{title}</h1>
          <nav class="row feeds" aria-label={words.subscribe}>
            <a class="button" href={root.replace(/^https?/, "webcal") + to("/agenda.ics")}>
              {words.subscribe}
            </a>
            <Link to={to("/agenda.ics")}>iCal</Link>
            <Link to={to("/agenda.rss")}>RSS</Link>
            <Link to="/agenda.json">JSON</Link>
            <Link to={to("/agenda", page, other)} lang={other} hreflang={other}>
              {words.otherLanguage}
            </Link>
          </nav>
        </header>
        {days.size === 0 && <p class="card empty">{words.nothing}</p>}
        {[...days.keys()].sort().map((day) => (
          <section class="stack tight">
            <h2>{longDay(day, locale)}</h2>
            <ul class="card">
              {days.get(day)?.map((entry) => (
                <Entry entry={entry} locale={locale} />
              ))}
            </ul>
          </section>
        ))}
        {(page > 1 || more) && (
          <nav class="row pager" aria-label={words.pages}>
            {page > 1 && (
              <Link to={to("/agenda", page - 1)} class="button" rel="prev">
                {words.earlier}
              </Link>
            )}
            {more && (
              <Link to={to("/agenda", page + 1)} class="button" rel="next">
                {words.later}
              </Link>
            )}
          </nav>
        )}
      </main>
    </Document>
  );
}
