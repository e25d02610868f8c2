/** `web.url` with no final slash, and its path. With none, the site is wherever the request found it. */
export function siteAddress(configured: string | undefined, requested: URL): { root: string; base: string } {
  if (!configured) return { root: requested.origin, base: "" };
  const { origin, pathname } = new URL(configured);
  const base = pathname
    .split("/")
    .map((segment) => segment && `/${segment}`)
    .join("");
  return { root: origin + base, base };
}

export const sectionOf = (path: string) => path.split("/")[1] ?? "";

/**
 * The route that a request asks for, whether or not a proxy took the sub-path off. `sections` are the routes' first
 * segments: under `/agenda`, they tell the agenda page, already stripped, from a prefix that is still there.
 */
export function routePath(path: string, base: string, sections: ReadonlySet<string>): string {
  if (path === base) return sections.has(sectionOf(path)) ? path : "/";
  const rest = path.slice(base.length);
  return path.startsWith(`${base}/`) && sections.has(sectionOf(rest)) ? rest : path;
}
