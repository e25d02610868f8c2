import type { Run } from "@vigie/store";

/** One line on a terminal, rewritten as the run goes. Elsewhere, such as under cron, it writes nothing. */
export function progressLine() {
  const write = (text: string) => {
    if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${text.slice(0, (process.stderr.columns || 80) - 1)}`);
  };
  return {
    show({ pages, pagesExpected, sourcesFetched, sourcesExpected }: Run) {
      if (sourcesExpected === undefined) return write("Waiting for a fetcher…");
      const notRead = pages.total - pages.read - pages.skipped;
      const total = Math.max(pages.total, pagesExpected + sourcesExpected - sourcesFetched);
      write(`${pages.total} of ${total} pages: ${pages.read} read, ${pages.skipped} skipped, ${notRead} not read…`);
    },
    clear: () => write(""),
  };
}
