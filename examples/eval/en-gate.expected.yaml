# Only the events that pass the gate are wanted. A taster is part of its evening.
today: 2027-03-29
timezone: Europe/London
gate: only swing dances
records:
  - { title: Lindy Hop Social, start: 2027-04-10T20:30 }
  - { title: Charleston Ball, start: 2027-04-30T19:45 }
