"""The archive: records and their history as JSON Lines, with no tags."""
