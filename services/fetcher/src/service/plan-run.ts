import { type Config, type RunRequest, type RunScope, type SourceConfig, sourceSchema } from "@vigie/contracts";

export interface RunPlan {
  scope: RunScope;
  /** The configuration to pin: the current one, with any source that the request brought. */
  config: Config;
  sources: SourceConfig[];
  problem?: string;
}

/** Chooses a run's sources. An address that a configured source has is read with that source's settings. */
export function planRun(request: Pick<RunRequest, "sources" | "urls">, config: Config): RunPlan {
  const scope = request.sources.length + request.urls.length === 0 ? "full" : "partial";
  const refused = (problem: string): RunPlan => ({ scope, config, sources: [], problem });
  if (scope === "full") {
    if (config.sources.length > 0) return { scope, config, sources: config.sources };
    return refused("There is nothing to read: list sources in vigie.yaml (vigie init writes one), or give an address.");
  }

  const byKey = new Map(config.sources.map((source) => [source.key, source]));
  const chosen = new Map<string, SourceConfig>();
  for (const key of request.sources) {
    const source = byKey.get(key);
    if (!source)
      return refused(`No source has the key "${key}". The keys are: ${[...byKey.keys()].slice(0, 50).join(", ")}`);
    chosen.set(key, source);
  }
  for (const url of request.urls) {
    const given = sourceSchema.safeParse(url).data;
    if (!given) return refused(`"${url}" is not an address. Write it in full, starting with https://`);
    const known = config.sources.filter((source) => source.url === given.url || source.key === given.key);
    for (const source of known.length > 0 ? known : [given]) chosen.set(source.key, source);
  }
  const sources = [...chosen.values()];
  return {
    scope,
    sources,
    config: { ...config, sources: [...config.sources, ...sources.filter(({ key }) => !byKey.has(key))] },
  };
}
