"""Keeping tags current, and saying how current they are."""
