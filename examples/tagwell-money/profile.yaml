# Words, dates and codes, and this plugin.
plugins:
  - wordnet
  - chrono
  - literal
  - name: money
    settings: {dollar: USD}
