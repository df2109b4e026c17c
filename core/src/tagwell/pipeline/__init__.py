"""From a profile to loaded plugins, and from records and queries to their tags."""
