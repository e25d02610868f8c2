# No year is printed, the month is in a heading, and the list runs into the next year. A deadline is no event.
today: 2026-12-07
timezone: Europe/Zurich
records:
  - { title: Bal de Noël, start: 2026-12-19T20:30, venue: Grange aux Hérons }
  - { title: Nuit du blues, start: 2027-01-15T21:00, end: 2027-01-16T02:00, venue: Caveau des Roseaux }
