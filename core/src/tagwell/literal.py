"""The `literal` plugin under the import path that the first release documented."""

from tagwell_literal import Literal

__all__ = ["Literal"]
