import type { Bus } from "@vigie/bus";
import type { Setup } from "../setup/setup.ts";
import type { OpenStore } from "./store.ts";

/** What a process gives the services that it runs. */
export interface Wiring {
  setup: Setup;
  store: OpenStore;
  bus: Bus;
  /** False in a one-off command, which follows no schedule and watches for no missing run. */
  resident: boolean;
}
