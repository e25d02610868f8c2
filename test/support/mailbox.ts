export { startMailbox } from "@vigie/scripted";
