import { randomBytes } from "node:crypto";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Setup } from "../setup/setup.ts";

/** There is no default password. Without VIGIE_TOKEN, a random one is kept in a file that only the owner can read. */
export async function webToken({ env, dataDir }: Setup): Promise<{ token: string; file?: string }> {
  if (env.VIGIE_TOKEN) return { token: env.VIGIE_TOKEN };
  const file = join(dataDir, "token");
  await mkdir(dataDir, { recursive: true, mode: 0o700 });
  await writeFile(file, `${randomBytes(24).toString("base64url")}\n`, { mode: 0o600, flag: "wx" }).catch((error) => {
    if (error.code !== "EEXIST") throw error;
  });
  const token = (await readFile(file, "utf8")).trim();
  if (!token) throw new Error(`${file} is empty; delete it, or set VIGIE_TOKEN`);
  return { token, file };
}
