"""Files as people have them, read as a stream of validated drafts."""
