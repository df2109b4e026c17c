"""The term index: packed segments of postings, kept in ordinary rows of the store's database.

A write appends a row to the *tail*. A full tail becomes an immutable *segment*, and segments of a
like size merge. Replacing a record's tags leaves a *tombstone*, which hides every older posting
of that record and plugin. *Columns* hold the few numbers per record that ranking needs.
"""
