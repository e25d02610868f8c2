export type FetcherTables = Record<never, never>;

export const fetcherSchema: string[] = [];
