# `agent`, with search by meaning. It needs the `semantic` extra.
plugins:
  - wordnet
  - name: chrono
    settings: {relative: anchor}
  - literal
  - quantities
  - name: standing
    settings: {max_length: null}
  - links
  - embed
