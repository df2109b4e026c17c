# The default plugins, and cue-tag links from a language model, made after each write has returned.
plugins:
  - wordnet
  - chrono
  - literal
  - quantities
  # Thanks and corrections are short. Reading long records too would slow an import of documents.
  - name: standing
    settings: {max_length: 160}
  - name: llm
    deferred: true
