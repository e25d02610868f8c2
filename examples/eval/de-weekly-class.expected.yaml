# A weekly class with an exception and an end. Opening hours are no event.
today: 2027-03-01
timezone: Europe/Zurich
records:
  - title: Lindy Hop für Anfänger
    occurs: [2027-03-03T19:30, 2027-03-24T19:30, 2027-04-28T19:30]
    skips: [2027-03-31, 2027-05-05]
