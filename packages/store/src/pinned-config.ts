import { type Config, configSchema, type SourceConfig } from "@vigie/contracts";
import { LRUCache } from "lru-cache";
import { type Content, getJsonContent, jsonContent } from "./contents.ts";
import type { Db } from "./database.ts";

export interface PinnedConfig {
  config: Config;
  sources: ReadonlyMap<string, SourceConfig>;
}

/** Leaves out where alerts and records are sent: no run needs it, and a webhook's address is a secret. */
export function pinConfig({ alerts, publish, ...config }: Config): Content {
  return jsonContent(config);
}

/** Returns a function that loads the configuration that a run started with. */
export function pinnedConfigs(db: Db): (hash: string) => Promise<PinnedConfig> {
  const cache = new LRUCache<string, PinnedConfig>({
    max: 8,
    ignoreFetchAbort: true,
    async fetchMethod(hash) {
      const config = await getJsonContent(db, hash, configSchema);
      return { config, sources: new Map(config.sources.map((source) => [source.key, source])) };
    },
  });
  return (hash) => cache.forceFetch(hash);
}
