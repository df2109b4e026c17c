"""Records in the order of the time that they mention, or the time that they were written."""
