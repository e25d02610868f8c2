import { isTimeZone } from "@vigie/contracts";
import { WINDOWS_TO_IANA_MAP } from "windows-iana";
import { fixedZone } from "./moment.ts";

/** The others are ambiguous: to Intl, BST is Bangladesh. */
const ABBREVIATIONS: [RegExp, string][] = [
  [/^(UTC|GMT|Z)$/i, "UTC"],
  [/^(CES?T|MES?Z)$/i, "Europe/Berlin"],
  [/^E[SD]T$/i, "America/New_York"],
  [/^P[SD]T$/i, "America/Los_Angeles"],
];

const IANA_ZONES = new Map(Intl.supportedValuesOf("timeZone").map((zone) => [zone.toLowerCase(), zone]));

/** One zone for each set of clock rules in use today. */
export const COMMON_ZONES: string[] = WINDOWS_TO_IANA_MAP.flatMap((entry) =>
  entry.territory === "001" ? entry.iana : [],
);

/** The zone that an IANA or Windows name stands for. Of the zones that share a Windows name, `home` is preferred. */
export function zoneByName(name: string, home: string): string | undefined {
  // Mozilla and others put a prefix before the name: /mozilla.org/20050126_1/Europe/Berlin.
  const parts = name.split("/");
  const iana = [3, 2]
    .map((count) => parts.slice(-count).join("/"))
    .find((tail) => /^\w+\//.test(tail) && isTimeZone(tail));
  if (iana) return IANA_ZONES.get(iana.toLowerCase()) ?? iana;
  const windows = WINDOWS_TO_IANA_MAP.filter(({ windowsName }) => windowsName.toLowerCase() === name.toLowerCase());
  if (windows.some((entry) => (entry.iana as readonly string[]).includes(home)) && name.toUpperCase() !== "UTC")
    return home;
  const main = windows.find(({ territory }) => territory === "001")?.iana[0];
  return main && /^Etc\/(UTC|GMT)$/.test(main) ? "UTC" : main;
}

/** The zone that a name suggests: "CEST", "UTC+1", or a city of "(UTC+01:00) Amsterdam, Berlin, Bern". */
export function zoneByHint(name: string): string | undefined {
  const abbreviated = ABBREVIATIONS.find(([pattern]) => pattern.test(name));
  if (abbreviated) return abbreviated[1];
  const [, sign, hours = "", minutes = "00"] = /^\(?(?:UTC|GMT)? ?([+-])(\d\d?):?(\d\d)?\)?$/i.exec(name) ?? [];
  if (sign) return fixedZone(`${sign}${hours.padStart(2, "0")}:${minutes}`);
  // "(UTC-05:00) Eastern Time (US & Canada)" is Windows' "Eastern Standard Time".
  const american = /\b(Eastern|Central|Mountain|Pacific)( Daylight)? Time\b/.exec(name)?.[1];
  if (american) return zoneByName(`${american} Standard Time`, "");
  const cities = name.split(/[(),:/]/).map((city) => `/${city.trim().replaceAll(" ", "_")}`);
  const zones = [...IANA_ZONES.values()];
  return cities.flatMap((city) => zones.find((zone) => zone.endsWith(city)) ?? [])[0];
}
