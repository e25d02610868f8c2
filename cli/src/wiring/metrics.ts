import type { Bus } from "@vigie/bus";
import { isOutcomeEvent, outcomeSchema } from "@vigie/contracts";
import { monthSpend } from "@vigie/llm";
import { describeError } from "@vigie/runtime";
import { crawlHealth, type Db } from "@vigie/store";
import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import type { Setup } from "../setup/setup.ts";

const SECONDS = [0.01, 0.05, 0.25, 1, 2.5, 5, 10, 30, 60, 120, 300];

/** Returns the bus, now counting what this process does on it, and the reply to a Prometheus scrape. */
export function measured(setup: Setup, db: Db, bus: Bus): { bus: Bus; metrics(): Promise<Response> } {
  const register = new Registry();
  const about = <Label extends string>(name: string, help: string, ...labelNames: Label[]) => ({
    name: `vigie_${name}`,
    help,
    labelNames,
    registers: [register],
  });
  collectDefaultMetrics({ register, eventLoopMonitoringPrecision: 100 });
  const outcomes = new Counter(about("page_outcomes_total", "Outcomes that this process published.", "outcome"));
  for (const outcome of outcomeSchema.exclude(["lost"]).options) outcomes.inc({ outcome }, 0);
  const handling = new Histogram({
    ...about("handling_seconds", "Time to handle a message.", "consumer"),
    buckets: SECONDS,
  });
  const asking = new Histogram({
    ...about("model_seconds", "A page's time at a provider.", "provider", "result"),
    buckets: SECONDS,
  });
  const backlog = new Gauge(about("backlog_messages", "Messages of a consumer, all replicas.", "consumer", "state"));
  const lastRun = new Gauge(about("last_run_pages", "Pages of the last full run.", "outcome"));
  const lastGood = new Gauge(
    about("last_good_run_timestamp_seconds", "End of the last full run that did not fail, or 0."),
  );
  const spend = new Gauge(about("month_spend_usd", "Model spend this month."));
  const complete = new Gauge(about("scrape_complete", "0 when the bus or the database did not answer this scrape."));
  const consumers = new Set<string>();

  async function refresh() {
    const [{ config }, now] = [await setup.currentConfig(), setup.clock()];
    const health = await crawlHealth(db, config, now);
    lastGood.set((health.lastGoodRun?.closedAt?.getTime() ?? 0) / 1000);
    for (const outcome of outcomeSchema.options) lastRun.set({ outcome }, health.lastRun?.pages[outcome] ?? 0);
    spend.set(await monthSpend(db, now, config.timezone));
    for (const consumer of consumers) {
      for (const [state, count] of Object.entries(await bus.backlog(consumer))) backlog.set({ consumer, state }, count);
    }
  }

  return {
    bus: {
      ...bus,
      async publish(event) {
        await bus.publish(event);
        if (isOutcomeEvent(event)) outcomes.inc({ outcome: event.type.replace("page.", "") });
        for (const { provider, result, calls, latencyMs } of "attempts" in event ? event.attempts : []) {
          if (calls > 0) asking.observe({ provider, result }, latencyMs / 1000);
        }
      },
      consume(options) {
        consumers.add(options.name);
        return bus.consume({
          ...options,
          handle(event, delivery) {
            const stop = handling.startTimer({ consumer: options.name });
            return options.handle(event, delivery).finally(stop);
          },
        });
      },
    },
    async metrics() {
      try {
        await refresh();
        complete.set(1);
      } catch (error) {
        setup.log.warn({ error: describeError(error) }, "some metrics are stale");
        complete.set(0);
      }
      return new Response(await register.metrics(), { headers: { "content-type": register.contentType } });
    },
  };
}
