# Words, dates, codes and quantities, and what short turns of a chat say.
plugins:
  - wordnet
  - chrono
  - literal
  - quantities
  # Thanks and corrections are short. Reading long records too would slow an import of documents.
  - name: standing
    settings: {max_length: 160}
