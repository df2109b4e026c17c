"""Hooks that give Claude Code and Codex a memory. They are used through `tagwell hooks`."""
