# For an agent's memory: `chat`, with links for the graph.
plugins:
  - wordnet
  - name: chrono
    settings: {relative: anchor}
  - literal
  - quantities
  - standing
  - links
search:
  k1: 0.9
  thread_b: 0.35
  mentioned: 0.25
  before: [0.45, 0.35, 0.05, 0.2]
  question: 0
  opening: 0.45
  asking: 0.5
  replying: 0.18
