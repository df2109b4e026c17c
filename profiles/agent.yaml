# For an agent's memory: `chat`, with links for the graph.
plugins:
  - wordnet
  - name: chrono
    settings: {relative: anchor}
  - literal
  - quantities
  - name: standing
    settings: {max_length: null}
  - links
