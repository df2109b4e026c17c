# For conversations: "last week" is tagged from the time it was said, and ranking suits dialogue.
plugins:
  - wordnet
  - name: chrono
    settings: {relative: anchor}
  - literal
  - quantities
  - standing
search:
  k1: 0.9
  thread_b: 0.35
  # Many turns say "last week", so a mention says less than it does in notes.
  mentioned: 0.25
  # Two speakers take turns, so the second and fourth records back are the same person's.
  before: [0.45, 0.35, 0.05, 0.2]
  question: 0
  opening: 0.45
  asking: 0.5
  replying: 0.18
