"""The conformance kit for plugins. It needs pytest; `import tagwell` does not."""

from tagwell.testing.conformance import Conformance
from tagwell.testing.importers import ImporterConformance

__all__ = ["Conformance", "ImporterConformance"]
