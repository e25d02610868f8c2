import { runUnderFaults } from "../test/support/faults.ts";

export default async function faults({ quick, figure }) {
  const result = await runUnderFaults({ pages: quick ? 400 : 2000, kills: quick ? 14 : 100, seed: 2027, modelMs: 300 });
  figure("Kills of a service, NATS or Postgres", result.kills);
  figure("Runs that they fell in", result.runs);
  figure("Pages unaccounted for", result.unaccounted, { atMost: 0 });
  figure("Pages not read", result.notRead, { atMost: 0 });
  figure("Records lost", result.recordsLost, { atMost: 0 });
  figure("Records doubled", result.recordsDoubled, { atMost: 0 });
  figure("Calls repeated although their extractor was not killed", result.repeatedWithoutCause, { atMost: 0 });
  figure("Most calls repeated for one killed extractor, which has 16 in flight", result.mostRepeatedForOneKill, {
    atMost: 16,
  });
  figure("Services that died by themselves", result.diedByThemselves.length, { atMost: 0 });
  for (const detail of [...result.problems, ...result.diedByThemselves]) console.log(detail);
}
