"""Until the entry point has moved."""

from tagwell_importers.coding.importers import Codex as Codex
