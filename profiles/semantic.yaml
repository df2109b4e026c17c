# `agent`, with search by meaning. It needs the `semantic` extra.
plugins:
  - wordnet
  - name: chrono
    settings: {relative: anchor}
  - literal
  - quantities
  - standing
  - links
  - embed
