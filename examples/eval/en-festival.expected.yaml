# Three days and several bands make one record.
today: 2027-03-01
timezone: Europe/London
records:
  - { title: Harbour Hop Festival, start: 2027-05-14, end: 2027-05-16, venue: Old Ropeworks }
