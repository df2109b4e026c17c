"""The vector index: a table of each record's vectors, which readers hold in memory and scan."""
