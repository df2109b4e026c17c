# Tagwell's default plugins, and this one.
plugins:
  - wordnet
  - chrono
  - literal
  - name: money
    settings: {dollar: USD}
