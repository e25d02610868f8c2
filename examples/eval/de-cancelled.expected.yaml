# Cancelled, sold out (which is not cancelled), and moved to a new date. The day comes before the month.
today: 2027-03-15
timezone: Europe/Zurich
records:
  - { title: Frühlingsball, start: 2027-04-03T20:00, state: cancelled }
  - { title: Tanztee mit den Moosbach Stompers, start: 2027-04-11T15:00 }
  - { title: Balboa-Nacht, start: 2027-05-07T20:30 }
