"""Hooks that give coding agents a memory. They are used through `tagwell hooks`."""
