# The default plugins, and cue-tag links from a language model, made after each write has returned.
plugins:
  - wordnet
  - chrono
  - literal
  - quantities
  - name: llm
    deferred: true
