"""Tagwell's importers, and the machinery behind `Memory.import_files` and `Memory.sync`."""
