# Words, dates, codes and quantities.
plugins:
  - wordnet
  - chrono
  - literal
  - quantities
