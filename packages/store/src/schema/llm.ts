export type LlmTables = Record<never, never>;

export const llmSchema: string[] = [];
