# Past events, whose year is only in a heading. Taken alone, each date would seem to be ahead.
today: 2027-03-01
timezone: Europe/Paris
records: []
