import { counted, UsageError } from "@vigie/contracts";
import { forgetSource } from "@vigie/extractor";
import { listRecords, purgeSource } from "@vigie/records";
import type { Action } from "../../program/action.ts";
import { loadSetup } from "../../setup/setup.ts";
import { plain, print } from "../../terminal/output.ts";
import { withPublishing } from "../../wiring/push-changes.ts";

export const purge: Action<{ yes?: boolean }> = async ([source = ""], options) => {
  const setup = await loadSetup(options);
  const { sources, timezone } = setup.config;
  const now = setup.clock();
  const { deleted, kept } = await withPublishing(setup, async (db) => {
    const { total } = await listRecords(db, { source, now, timezone, limit: 0 });
    if (total === 0 && !sources.some(({ key }) => key === source)) {
      throw new UsageError(`No source has the key "${source}". "vigie records" shows each record's source.`);
    }
    if (!options.yes) {
      throw new UsageError(
        `This deletes ${counted(total, "record")} of ${source}, with every decision, for good. Add --yes to go on.`,
      );
    }
    return db.transaction().execute(async (trx) => {
      const purged = await purgeSource(trx, source, { now });
      await forgetSource(trx, source);
      return purged;
    });
  });
  const shared = kept > 0 ? ` Kept ${kept} that other sources show too.` : "";
  print(plain(`Deleted ${counted(deleted, "record")} of ${source}.${shared} The next run reads it afresh.`));
  return 0;
};
