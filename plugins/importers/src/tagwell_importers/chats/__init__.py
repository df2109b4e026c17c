"""Importers for conversations, mail and other products' memories."""
