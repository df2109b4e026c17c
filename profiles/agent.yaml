# For an agent's memory: `chat`, with links for the graph.
plugins:
  - wordnet
  - name: chrono
    settings: {relative: anchor}
  - literal
  - quantities
  - standing
  - links
