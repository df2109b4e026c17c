"""For turns.py, until it is gone."""

from tagwell_importers.coding.redaction import redact as redact
