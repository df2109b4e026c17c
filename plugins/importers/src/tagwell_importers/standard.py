"""What the importers of rows and of documents share."""

from collections.abc import Callable

from tagwell import Importer, ImportOptions, Interval
from tagwell_importers.settings import Settings
from tagwell_importers.times import TimeReader


class StandardImporter(Importer):
    """An importer of a general format, which the options for columns and times apply to."""

    def __init__(self, options: ImportOptions, when: Callable[[str], Interval]) -> None:
        super().__init__(options, when)
        self.settings = Settings(options)
        self.times = TimeReader(when, self.settings)
        self.columns_seen: set[str] = set()
        """The spellings of the columns that the user named, and that a file had."""
