export * from "./loopback.ts";
export * from "./mailbox.ts";
export * from "./model-replies.ts";
export * from "./model-request.ts";
export * from "./model-server.ts";
export * from "./read-events.ts";
export * from "./site-server.ts";
