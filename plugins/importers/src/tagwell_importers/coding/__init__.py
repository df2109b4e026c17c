"""Coding agents: what is remembered of their conversations, by the hooks and by imports alike."""
