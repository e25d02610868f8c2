import { randomUUID } from "node:crypto";
import type { ServiceDeps } from "@vigie/bus";
import { grouped, type Running, repeat } from "@vigie/runtime";
import { anyOf, type Db, insertRows, UNSYNCED } from "@vigie/store";

/** How long a dead extractor's pages stay out of reach. */
const LEASE_MS = 15_000;

/** One extractor at a time reads a page, so that overlapping runs do not both pay for it. */
export interface Leases extends Running {
  /** False while another extractor, or another run in this one, has the page. */
  take(pageId: string): Promise<boolean>;
  /** Ends the leases in the transaction that saves their pages. */
  end(trx: Db, pageIds: string[]): Promise<void>;
  /** Stops renewing. A lease that `end` did not reach then expires. */
  drop(pageId: string): void;
}

export function startLeases({ db, clock, log }: Pick<ServiceDeps, "db" | "clock" | "log">): Leases {
  const holder = randomUUID();
  const held = new Set<string>();
  const until = () => new Date(clock().getTime() + LEASE_MS);

  const claim = grouped(async (pageIds: readonly string[]) => {
    // In one order everywhere, so that two replicas do not deadlock.
    const rows = pageIds.toSorted().map((page_id) => ({ page_id, holder, until: until() }));
    const taken = await insertRows(db, "leases", rows)
      .onConflict((conflict) =>
        conflict
          .column("page_id")
          .doUpdateSet({ holder, until: until() })
          .where((eb) => eb.or([eb("leases.until", "<", clock()), eb("leases.holder", "=", holder)])),
      )
      .returning(["page_id", UNSYNCED])
      .execute();
    const ours = new Set(taken.map((row) => row.page_id));
    return pageIds.map((pageId) => ours.has(pageId));
  });

  const renewing = repeat({ what: "renewing leases", everyMs: LEASE_MS / 4, log }, async () => {
    if (held.size === 0) return;
    await db
      .updateTable("leases")
      .set({ until: until() })
      .where("holder", "=", holder)
      .where("page_id", "=", anyOf([...held]))
      .execute();
  });

  return {
    ...renewing,
    async take(pageId) {
      if (held.has(pageId)) return false;
      held.add(pageId);
      let taken = false;
      try {
        taken = await claim(pageId);
        return taken;
      } finally {
        if (!taken) held.delete(pageId);
      }
    },
    async end(trx, pageIds) {
      await trx.deleteFrom("leases").where("holder", "=", holder).where("page_id", "=", anyOf(pageIds)).execute();
    },
    drop: (pageId) => void held.delete(pageId),
  };
}

/** For a process that knows itself to be the only one: whoever held these is dead. */
export async function clearLeases(db: Db): Promise<void> {
  await db.deleteFrom("leases").execute();
}
