import { setTimeout as sleep } from "node:timers/promises";
import { jetstream } from "@nats-io/jetstream";
import { connect } from "@nats-io/transport-node";
import { createEvent, pageRef } from "@vigie/contracts";
import { StoreOutage } from "@vigie/store";
import { describe, expect, test } from "vitest";
import { disposed, log, testStore } from "../../../test/support/fixtures.ts";
import { startNats } from "../../../test/support/servers.ts";
import { deliverer } from "../src/deliver.ts";
import { inProcessBus, openJetStream, setAsideMessages } from "../src/index.ts";

const clock = () => new Date();
const page = (name) => pageRef("school", `https://school.example/${name}`);
const waiting = (name, runId = "run-1") =>
  createEvent("page.waiting", { runId, time: clock(), subject: `${name}` }, { page: page(name), reason: `${name}` });
const fetched = (source) =>
  createEvent("source.fetched", { runId: "run-1", time: clock(), subject: source }, { source, pages: 1, notes: [] });
const range = (count) => Array.from({ length: count }, (_, index) => index);

async function given(kind, natsArgs = []) {
  const deps = { db: await testStore(), clock, log };
  const nats = kind === "jetstream" ? disposed(await startNats(natsArgs)) : undefined;
  const open = async (url = nats.url) => disposed(await openJetStream({ url, ackWaitMs: 1000 }, deps));
  const bus = natsArgs.length > 0 ? undefined : nats ? await open() : disposed(inProcessBus(deps));
  const consume = async (options, on = bus) =>
    disposed(await on.consume({ name: "worker", type: "page.waiting", slots: () => 4, ...options }));
  return { ...deps, nats, bus, open, consume };
}

describe.each(["in-process", "jetstream"])("the %s bus", (kind) => {
  test("gives each consumer the events of its type, once", async () => {
    const { bus, consume } = await given(kind);
    const [ofType, all] = [[], []];
    await consume({ handle: async (event) => void ofType.push(event) });
    await consume({ name: "all", type: undefined, handle: async (event) => void all.push(event.type) });
    const event = waiting("a");
    for (const published of [event, event, fetched("école\r\nd'été")]) await bus.publish(published);
    await expect.poll(() => all).toEqual(["page.waiting", "source.fetched"]);
    await expect.poll(() => bus.backlog("worker")).toEqual({ waiting: 0, inHand: 0 });
    expect(ofType).toEqual([event]);
  });

  test("refuses to publish what is not a valid event", async () => {
    const { bus } = await given(kind);
    await expect(bus.publish({ ...fetched("a"), pages: -1 })).rejects.toThrow(/pages/);
  });

  test("shares slow work between replicas, each holding no more than its slots", async () => {
    const { bus, consume } = await given(kind);
    const held = [0, 0];
    let finish = null;
    const gate = new Promise((resolve) => {
      finish = resolve;
    });
    const handlerOf = (replica) => () => {
      held[replica] += 1;
      return gate;
    };
    for (const replica of [0, 1]) await consume({ handle: handlerOf(replica) });
    await Promise.all(range(12).map((name) => bus.publish(waiting(name))));
    await expect.poll(() => bus.backlog("worker")).toEqual({ waiting: 4, inHand: 8 });
    // Longer than the acknowledgement wait: work in hand must not be handed out again.
    await sleep(1500);
    expect(held).toEqual([4, 4]);
    finish();
    await expect.poll(() => bus.backlog("worker")).toEqual({ waiting: 0, inHand: 0 });
    expect(held[0] + held[1]).toBe(12);
  });

  test("pulls more when a message gives up its slot", async () => {
    const { bus, consume } = await given(kind);
    let held = 0;
    const handle = async (_event, delivery) => {
      held += 1;
      delivery.occupy(0);
      while (held < 10) await sleep(10);
    };
    await consume({ slots: () => 1, handle });
    await Promise.all(range(10).map((name) => bus.publish(waiting(name))));
    await expect.poll(() => held).toBe(10);
  });

  test("keeps its slots when work that a handler left behind asks for one", async () => {
    const { bus, consume } = await given(kind);
    const deliveries = [];
    await consume({ slots: () => 1, handle: async (_event, delivery) => void deliveries.push(delivery) });
    for (const name of range(3)) {
      await bus.publish(waiting(name));
      await expect.poll(() => deliveries.length).toBe(Number(name) + 1);
      await sleep(20);
      deliveries.at(-1).occupy(1);
    }
  });

  test("waits out a store outage, but sets aside a message that keeps failing", async () => {
    const { bus, db, consume } = await given(kind);
    const [abandoned, calls] = [[], { outage: 0, bug: 0 }];
    await consume({
      abandon: async (message) => void abandoned.push(message),
      async handle({ reason }) {
        calls[reason] += 1;
        if (reason === "bug") throw new Error("cannot cope");
        if (calls.outage < 5) throw new StoreOutage("down");
      },
    });
    await Promise.all([bus.publish(waiting("outage")), bus.publish(waiting("bug"))]);
    await expect.poll(() => bus.backlog("worker")).toEqual({ waiting: 0, inHand: 0 });
    expect(calls).toEqual({ outage: 5, bug: 3 });
    expect(abandoned).toMatchObject([
      { runId: "run-1", page: page("bug"), reason: expect.stringContaining("cannot cope") },
    ]);
    expect(await setAsideMessages(db)).toMatchObject([{ consumer: "worker", id: "page.waiting:run-1:bug" }]);
  });

  test("on stop, finishes the work in hand and leaves interrupted work to another replica", async () => {
    const { bus, consume } = await given(kind);
    const done = [];
    const first = await consume({
      async handle({ reason }, { stopping }) {
        done.push("begun");
        await new Promise((resolve) => stopping.addEventListener("abort", resolve));
        if (reason === "interrupted") throw stopping.reason;
        done.push(`first: ${reason}`);
      },
    });
    await Promise.all([bus.publish(waiting("finished")), bus.publish(waiting("interrupted"))]);
    await expect.poll(() => done.length).toBe(2);
    await first.stop();
    await consume({ handle: async ({ reason }) => void done.push(`second: ${reason}`) });
    await expect.poll(() => done.slice(2)).toEqual(["first: finished", "second: interrupted"]);
  });

  test("gives back its history in order, whole or for one run", async () => {
    const { bus } = await given(kind);
    const events = range(1200).map((name) => waiting(name, name % 100 === 0 ? "rare" : "common"));
    await Promise.all(events.map((event) => bus.publish(event)));
    const read = async (filter) => {
      const ids = [];
      for await (const event of bus.history(filter)) ids.push(event.id);
      return ids;
    };
    expect(await read()).toEqual(events.map(({ id }) => id));
    expect(await read({ runId: "rare" })).toEqual(events.filter(({ runId }) => runId === "rare").map(({ id }) => id));
    expect(await read({ runId: "none" })).toEqual([]);
  });
});

describe("JetStream", () => {
  test("holds a publication through a server crash, and goes on consuming", async () => {
    const { bus, nats, consume } = await given("jetstream");
    const seen = new Set();
    await consume({ handle: async ({ reason }) => void seen.add(reason) });
    await bus.publish(waiting("before"));
    await nats.kill();
    const during = bus.publish(waiting("during"));
    await nats.start();
    await during;
    await expect.poll(() => [...seen].sort()).toEqual(["before", "during"]);
  });

  test("sets aside what cannot be parsed, and names its page if it can", async () => {
    const { bus, db, nats, consume } = await given("jetstream");
    const abandoned = [];
    await consume({ handle: async () => {}, abandon: async (message) => void abandoned.push(message.page) });
    const raw = disposed(await connect({ servers: nats.url }));
    await jetstream(raw).publish("vigie.page.waiting.run-1", "{ not\0 json");
    await jetstream(raw).publish("vigie.page.waiting.run-1", JSON.stringify({ ...waiting("a"), version: 99 }));
    await expect.poll(() => bus.backlog("worker")).toEqual({ waiting: 0, inHand: 0 });
    expect(await setAsideMessages(db)).toHaveLength(2);
    expect(abandoned).toEqual([page("a")]);
  });

  test("sets aside a message that kills each replica, and spares the one that came with it", async () => {
    const { bus, open, consume } = await given("jetstream");
    const [abandoned, handled] = [[], []];
    for (const name of ["poison", "innocent"]) await bus.publish(waiting(name));
    while (abandoned.length === 0 || handled.length === 0) {
      const replica = await open();
      let dead = false;
      const running = await replica.consume({
        name: "worker",
        type: "page.waiting",
        slots: () => 4,
        abandon: async (message) => void abandoned.push(message.page),
        async handle({ reason }) {
          dead ||= reason === "poison";
          await sleep(50);
          if (dead) await new Promise(() => {});
          handled.push(reason);
        },
      });
      await expect.poll(() => dead || (abandoned.length > 0 && handled.length > 0)).toBe(true);
      if (dead) await replica.close();
      else await running.stop();
    }
    await consume({ handle: async () => {} });
    expect(abandoned).toEqual([page("poison")]);
    expect(new Set(handled)).toEqual(new Set(["innocent"]));
  });

  test("a consumer whose connection is closed for good dies, and does not idle", async () => {
    const { bus, consume } = await given("jetstream");
    const running = await consume({ handle: async () => {} });
    await bus.close();
    await expect(running.done).rejects.toThrow(/closed/);
  });

  test("takes credentials from the address, and says so when they are refused", async () => {
    const { nats, open } = await given("jetstream", ["--user", "vigie", "--pass", "p@ss"]);
    await expect((await open(nats.url.replace("//", "//vigie:p%40ss@"))).ping()).resolves.toBeUndefined();
    await expect(open(nats.url.replace("//", "//vigie:wrong@"))).rejects.toThrow(/refused the credentials/);
  });
});

test("a message is not blamed for deaths that came while other work was in hand", async () => {
  const deps = { db: await testStore(), clock, log };
  const messageOf = (name, deliveryCount) => ({ id: name, payload: waiting(name), deliveryCount, occupy() {} });
  const replica = (handle) => deliverer({ name: "worker", handle }, deps, new AbortController().signal);
  for (let delivery = 4; delivery < 12; delivery++) {
    // A replica that is killed finishes nothing.
    const killed = replica(() => new Promise(() => {}));
    killed(messageOf("other", 1));
    killed(messageOf("innocent", delivery));
    await sleep(50);
  }
  const steps = [];
  const survivor = replica(async ({ reason }) => {
    steps.push(`${reason} begins`);
    if (reason === "innocent") survivor(messageOf("later", 1));
    await sleep(100);
    steps.push(`${reason} ends`);
  });
  await Promise.all([survivor(messageOf("other", 1)), survivor(messageOf("innocent", 12))]);
  expect(await setAsideMessages(deps.db)).toEqual([]);
  await expect
    .poll(() => steps)
    .toEqual(["other", "innocent", "later"].flatMap((name) => [`${name} begins`, `${name} ends`]));
});
