# The default plugins, and cue-tag links made without a model.
plugins:
  - wordnet
  - chrono
  - literal
  - quantities
  # Thanks and corrections are short. Reading long records too would slow an import of documents.
  - name: standing
    settings: {max_length: 160}
  - links
