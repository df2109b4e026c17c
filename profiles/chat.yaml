# For conversations: "last week" is tagged from the time it was said, and ranking suits dialogue.
plugins:
  - wordnet
  - name: chrono
    settings: {relative: anchor}
  - literal
search:
  thread_b: 0.4
  before: [0.4, 0.4, 0.05, 0.15]
  question: 0.25
  opening: 0.45
  asking: 0.5
  replying: 0.15
  naming: 0.1
  dating: 0.15
