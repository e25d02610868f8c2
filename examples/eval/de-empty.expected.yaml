# Two dates, and no event.
today: 2027-03-01
timezone: Europe/Berlin
records: []
