import { onTestFinished } from "vitest";
import { cleanUpWith } from "./cleanup.ts";

cleanUpWith(onTestFinished);
