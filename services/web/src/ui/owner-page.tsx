import { dayOf } from "@vigie/runtime";
import { crawlHealth } from "@vigie/store";
import type { Child } from "hono/jsx";
import { assets } from "../assets/assets.ts";
import type { Visit, WebContext } from "../context.ts";
import { headline } from "../overview/headline.ts";
import { Brand, Document, render } from "./document.tsx";
import { Toast, takeFlash } from "./flash.tsx";
import { numberText } from "./format.ts";
import { Badge, Link } from "./parts.tsx";

const SECTIONS = { Overview: "/", Review: "/review", Runs: "/runs", Sources: "/sources", Agenda: "/agenda" };

interface OwnerPage {
  title: string;
  section: keyof typeof SECTIONS;
  /** While it is true, the page keeps itself up to date. */
  live?: boolean;
}

async function waitingCount({ db, now, config }: Visit): Promise<number> {
  const { count } = await db
    .selectFrom("records")
    .select((eb) => eb.fn.countAll<number>().as("count"))
    .where("needs_review", "=", true)
    .where("last_day", ">=", dayOf(now, config.timezone))
    .executeTakeFirstOrThrow();
  return count;
}

/** The frame of every page behind the login. */
export async function ownerPage(c: WebContext, { title, section, live }: OwnerPage, body: Child) {
  const { base, configProblem, db, config, now } = c.env;
  const waiting = await waitingCount(c.env);
  // A moderator may never leave the queue, where an outage looks like a quiet week.
  const crawl = section === "Review" ? headline(await crawlHealth(db, config, now), now, config.timezone) : undefined;
  const flash = takeFlash(c);
  const head = (
    <>
      <meta name="robots" content="noindex" />
      <script type="module" src={base + assets.script.path} />
      {live && (
        <noscript>
          <meta http-equiv="refresh" content="5" />
        </noscript>
      )}
    </>
  );
  return render(
    c,
    <Document title={`${title} · Vigie`} head={head}>
      <header class="top">
        <div>
          <a class="skip" href="#main">
            Skip to content
          </a>
          <Brand />
          <nav aria-label="Main" id="sections">
            {Object.entries(SECTIONS).map(([name, path]) => (
              <Link to={path} aria-current={name === section ? "page" : undefined}>
                {name} {name === "Review" && waiting > 0 && <Badge tone="plain">{numberText(waiting)}</Badge>}
              </Link>
            ))}
          </nav>
          <form method="post" action={`${base}/logout`}>
            <button type="submit" class="quiet">
              Sign out
            </button>
          </form>
        </div>
      </header>
      <main id="main" data-live={live ? "" : undefined}>
        {configProblem && (
          <p class="notice bad lines">
            <strong>The configuration has a mistake, so its last good version is in use.</strong> {configProblem}
          </p>
        )}
        {crawl?.tone === "bad" && (
          <p class="headline bad">
            <strong>{crawl.sentence}</strong> <Link to="/">See the overview</Link>
          </p>
        )}
        {body}
        {flash && <Toast flash={flash} />}
      </main>
      <footer>
        <p id="spoken" class="unseen" role="status" />
      </footer>
    </Document>,
  );
}
