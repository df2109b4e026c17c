"""`Memory` is defined beside `Store`, since each refers to the other."""

from tagwell_engine.api.store import Memory

__all__ = ["Memory"]
