"""The conformance kit for plugins. It needs pytest; `import tagwell` does not."""

from tagwell.testing.conformance import Conformance

__all__ = ["Conformance"]
