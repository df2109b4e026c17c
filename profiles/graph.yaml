# The default plugins, and cue-tag links made without a model.
plugins:
  - wordnet
  - chrono
  - literal
  - quantities
  - links
