"""From a wanted change to a committed one: plan, derive outside any transaction, commit."""
