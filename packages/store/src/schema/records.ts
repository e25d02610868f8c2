export type RecordsTables = Record<never, never>;

export const recordsSchema: string[] = [];
