const MONTHS = "janvier février mars avril mai juin juillet août septembre octobre novembre décembre".split(" ");
const WEEKDAYS = "lundi|mardi|mercredi|jeudi|vendredi|samedi|dimanche";
const ENTRY = new RegExp(
  `((?:(?:${WEEKDAYS}) )?(\\d{1,2})(?:er)? (${MONTHS.join("|")}) (\\d{4})(?:, (\\d{1,2})h(\\d{2})?)?) : (.+)`,
  "gi",
);

const twoDigits = (value: string | number = 0) => String(value).padStart(2, "0");

/**
 * The scripted model's whole understanding: lines of the form
 * `samedi 13 mars 2027, 20h30 : Title, Venue (annulé)`, where the weekday, time, venue and mention are optional.
 */
export function readEvents(text: string) {
  return [...text.matchAll(ENTRY)].map(([, evidence = "", day, month = "", year, hour, minute, rest = ""]) => {
    const date = `${year}-${twoDigits(MONTHS.indexOf(month.toLowerCase()) + 1)}-${twoDigits(day)}`;
    const [title = "", venue] = rest.replace(" (annulé)", "").trim().split(", ");
    return {
      title,
      start: hour ? `${date}T${twoDigits(hour)}:${twoDigits(minute)}` : date,
      evidence,
      ...(venue && { venue }),
      ...(rest.includes("(annulé)") && { state: "cancelled" }),
    };
  });
}

const longDate = new Intl.DateTimeFormat("fr", { dateStyle: "full", timeZone: "UTC" });

/** The line that `readEvents` reads back as this event. `start` is a date or a local time. */
export function writeEvent({ title, start, venue }: { title: string; start: string; venue?: string }): string {
  const time = start.length > 10 ? `, ${start.slice(11, 13)}h${start.slice(14, 16)}` : "";
  return `${longDate.format(new Date(start.slice(0, 10)))}${time} : ${title}${venue ? `, ${venue}` : ""}`;
}
