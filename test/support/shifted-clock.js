// Preloaded into a command under test: moves its calendar by the milliseconds written in a file, which may change.
import { readFileSync } from "node:fs";

const RealDate = Date;
let shift = 0;
let readAt = -Infinity;

function now() {
  if (performance.now() - readAt > 5) {
    shift = Number(readFileSync(process.env.VIGIE_TEST_CLOCK, "utf8"));
    readAt = performance.now();
  }
  return RealDate.now() + shift;
}

globalThis.Date = new Proxy(RealDate, {
  construct: (target, args, newTarget) => Reflect.construct(target, args.length > 0 ? args : [now()], newTarget),
  get: (target, name) => (name === "now" ? now : target[name]),
});
