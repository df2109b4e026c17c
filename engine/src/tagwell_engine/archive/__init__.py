"""Copies of a store: the archive, which is JSON Lines without tags, and the backup."""
