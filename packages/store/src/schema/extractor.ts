export type ExtractorTables = Record<never, never>;

export const extractorSchema: string[] = [];
