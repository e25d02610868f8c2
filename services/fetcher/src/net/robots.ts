import robotsParser from "robots-parser";
import { Unreachable } from "../unreachable.ts";
import { replyProblem } from "./problems.ts";
import type { Reply } from "./transport.ts";

export const ROBOT_NAME = "Vigie";
/** RFC 9309 lets a crawler stop reading there. */
const MAX_ROBOTS_BYTES = 512_000;
const MAX_DELAY_SECONDS = 30;

export interface RobotRules {
  allows(url: URL): boolean;
  delayMs: number;
}

export const NO_RULES: RobotRules = { allows: () => true, delayMs: 0 };

/** RFC 9309: a missing file allows everything, and a server error nothing. */
export function robotRules(origin: string, reply: Reply): RobotRules {
  if (reply.status >= 500) throw new Unreachable(`robots.txt could not be read: ${replyProblem(reply)}`);
  if (reply.status !== 200) return NO_RULES;
  const robots = robotsParser(`${origin}/robots.txt`, reply.body.toString("utf8", 0, MAX_ROBOTS_BYTES));
  return {
    allows: (url) => robots.isAllowed(url.href, ROBOT_NAME) !== false,
    delayMs: Math.min(robots.getCrawlDelay(ROBOT_NAME) ?? 0, MAX_DELAY_SECONDS) * 1000,
  };
}
