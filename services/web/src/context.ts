import type { Config, ConfigSource, VigieEvent } from "@vigie/contracts";
import type { Clock, Env, Logger } from "@vigie/runtime";
import type { Db } from "@vigie/store";
import type { Context } from "hono";

export interface WebDeps {
  db: Db;
  publish(event: VigieEvent): Promise<void>;
  clock: Clock;
  log: Logger;
  env: Env;
  config: ConfigSource;
  /** Answers `/health`. */
  health(): Promise<Response>;
  /** Answers `/metrics`, once the token has been checked. */
  metrics(): Promise<Response>;
  /** The login, the API's bearer token and, unless another is set, the secret that signs the webhook. */
  token: string;
}

/** All that a handler or a view knows, fixed for one request. */
export interface Visit extends Omit<WebDeps, "config"> {
  config: Config;
  /** What is wrong with the configuration file, while the last good version is in use. */
  configProblem?: string;
  now: Date;
  /** The route's path, without the sub-path. */
  path: string;
  /** The path and query, for a form to return to. */
  here: string;
  /** The sub-path, such as `/vigie`, or nothing. Every link starts with it. */
  base: string;
  /** The absolute address of the site, with no final slash. */
  root: string;
  /** The address of the socket's other end. */
  peer: string;
  /** Aborted when the service stops, so that requests which are waiting end. */
  stopping: AbortSignal;
}

export interface WebEnv {
  Bindings: Visit;
}
export type WebContext = Context<WebEnv>;
