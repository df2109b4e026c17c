"""The field index: a btree on (label, key), where keys sort as their values do."""
