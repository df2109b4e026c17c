"""Importers for conversations, mail and other products' memories.

The hooks import `turns` from here on every prompt, so this file imports nothing.
"""
