# An image alone, with no year. A provider that takes no images does not read it.
today: 2027-05-20
timezone: Europe/Zurich
records:
  - { title: Bal des Lampions, start: 2027-06-12T20:30, venue: Kiosque des Saules }
