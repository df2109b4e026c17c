"""Tagwell's `literal` plugin: numbers, codes, short words and scripts written without spaces."""

from tagwell_literal.plugin import Literal

__all__ = ["Literal"]
