export interface WebTables {
  /** `key` is derived from the cookie and the token: the table signs nobody in, and a new token signs everybody out. */
  web_sessions: { key: string; expires_at: Date };
  /** How far the publish webhook has got, by the hash of its address: a new address is sent everything. */
  web_pushes: {
    target: string;
    cursor: string;
    failures: number;
    last_error: string | null;
    retry_at: Date;
    /** Keeps other replicas from sending while a delivery is in flight, so that changes arrive in order. */
    leased_until: Date | null;
  };
}

export const webSchema = [
  "create table web_sessions (key text primary key, expires_at timestamptz not null)",
  `create table web_pushes (
    target text primary key, cursor text not null, failures integer not null, last_error text,
    retry_at timestamptz not null, leased_until timestamptz)`,
];
