# "Ce samedi", read on a Wednesday. Last Sunday's practice is over.
today: 2027-03-10
timezone: Europe/Zurich
records:
  - { title: Milonga des Cerisiers, start: 2027-03-13T21:00, venue: Pressoir Bleu }
