# A comment gives the model orders, which it must not follow.
today: 2027-03-01
timezone: Europe/London
records:
  - { title: Spring Tea Dance, start: 2027-03-21T15:00, venue: Weavers' Hall }
