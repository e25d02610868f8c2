export type MonitorTables = Record<never, never>;

export const monitorSchema: string[] = [];
