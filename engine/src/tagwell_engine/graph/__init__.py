"""The cue-tag-content graph: three operators, and a bounded walk that composes them."""
