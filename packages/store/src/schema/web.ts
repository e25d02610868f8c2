export interface WebTables {
  /** `key` is derived from the cookie and the token: the table signs nobody in, and a new token signs everybody out. */
  web_sessions: { key: string; expires_at: Date };
  /** How far the publish webhook has got, by the hash of its address: a new address is sent everything. */
  web_pushes: {
    target: string;
    cursor: number;
    failures: number;
    last_error: string | null;
    delivered_at: Date | null;
    /** No delivery starts before this time: it is both the backoff and the lease of a delivery in flight. */
    not_before: Date;
  };
}

export const webSchema = [
  "create table web_sessions (key text primary key, expires_at timestamptz not null)",
  `create table web_pushes (
    target text primary key, cursor bigint not null, failures integer not null, last_error text,
    delivered_at timestamptz, not_before timestamptz not null)`,
];
