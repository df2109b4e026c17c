# Words, dates and codes, ranked to suit notes and documents as well as conversations.
plugins:
  - wordnet
  - chrono
  - literal
  - quantities
