// The names of months and weekdays as pages write them, in lower case: French, English and German, and for months
// Italian, Spanish, Portuguese and Dutch too.

const forms = (...names: string[]) => names.map((name) => name.split(" "));

/** From January, abbreviations included. */
export const MONTH_NAMES = forms(
  "janvier january januar jänner januari gennaio enero janv jan",
  "février fevrier february februar februari febbraio febrero févr fevr fév fev febr feb",
  "mars march märz maerz marzo março maart mär mrz mar",
  "avril april aprile abril avr apr abr",
  "mai may maggio mayo maio mei",
  "juin june juni giugno junio jun",
  "juillet july juli luglio julio juill juil jul",
  "août aout august augustus agosto aug",
  "septembre september settembre septiembre sept sep",
  "octobre october oktober ottobre octubre oct okt",
  "novembre november noviembre nov",
  "décembre decembre december dezember dicembre diciembre déc dec dez",
);

/** From Sunday. */
export const WEEKDAY_NAMES = forms(
  "dimanche sunday sonntag",
  "lundi monday montag",
  "mardi tuesday dienstag",
  "mercredi wednesday mittwoch",
  "jeudi thursday donnerstag",
  "vendredi friday freitag",
  "samedi saturday samstag sonnabend",
);

/** From Sunday. Many are ordinary words too, and "di" is Sunday in French but Tuesday in German. */
export const SHORT_WEEKDAY_NAMES = forms(
  "dim sun so di",
  "lun mon lu mo",
  "mar tues tue ma di",
  "mer wed me mi",
  "jeu thurs thur thu je do",
  "ven fri ve fr",
  "sam sat sa",
);
