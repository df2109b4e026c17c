# For conversations: "last week" is tagged from the time it was said.
plugins:
  - wordnet
  - name: chrono
    settings: {relative: anchor}
  - literal
  - quantities
  - name: standing
    settings: {max_length: null}
