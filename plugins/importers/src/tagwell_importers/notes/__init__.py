"""Text and Markdown notes, in plain folders and in Obsidian and Logseq vaults."""
