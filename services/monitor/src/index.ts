export { type ChannelResult, checkAlerts, checkChannels, sendTestAlert } from "./channels/check.ts";
export { type Monitor, startMonitor } from "./monitor.ts";
export { pruneRuns } from "./prune.ts";
export { rebuildTallies } from "./rebuild.ts";
export { alertWhileOpening } from "./watch/outages.ts";
