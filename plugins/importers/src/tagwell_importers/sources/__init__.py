"""Where files come from: folders, zips and streams."""
