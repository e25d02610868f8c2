export type WebTables = Record<never, never>;

export const webSchema: string[] = [];
