# For conversations: "last week" is tagged from the time it was said, and ranking suits dialogue.
plugins:
  - wordnet
  - name: chrono
    settings: {relative: anchor}
  - literal
