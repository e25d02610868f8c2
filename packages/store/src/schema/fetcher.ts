import type { Json } from "../rows.ts";

export interface FetcherTables {
  /** What was last made of each page and image, so that unchanged bytes cost little and a failed poster is not lost. */
  http_cache: {
    key: string;
    /** Where the redirects ended, which is the address that the validators are good for. */
    url: string;
    etag: string | null;
    last_modified: string | null;
    body_hash: string;
    /** The snapshot or the scaled image, in `contents`. A row whose content is gone counts as absent. */
    content_hash: string | null;
    detail: Json<unknown>;
    used_at: Date;
  };
}

export const fetcherSchema = [
  `create table http_cache (
    key text primary key, url text not null, etag text, last_modified text, body_hash text not null,
    content_hash text, detail jsonb not null, used_at timestamptz not null)`,
];
