"""The installed importers, and which of them reads a file."""

from collections.abc import Callable
from functools import cache
from importlib.metadata import entry_points

from tagwell import Importer, ImportOptions, InputError, Interval, PluginError
from tagwell_importers.documents.html import Html
from tagwell_importers.problems import Unreadable, not_text
from tagwell_importers.rows.importers import RowImporter
from tagwell_importers.settings import Settings
from tagwell_importers.sources.files import Directory, File
from tagwell_importers.standard import StandardImporter

GROUP = "tagwell.importers"
ADVICE = {
    **dict.fromkeys((".xlsx", ".xls", ".ods", ".numbers"), "save the sheet as CSV in UTF-8"),
    **dict.fromkeys((".doc", ".odt", ".rtf", ".pages"), "save it as DOCX, text or Markdown"),
    **dict.fromkeys((".gz", ".bz2", ".xz", ".zst"), "unpack it, or pipe it to 'import -'"),
    **dict.fromkeys((".tar", ".tgz", ".7z", ".rar"), "unpack it first"),
}
TEXT_FORMATS = ("csv", "json", "jsonl", "markdown", "text", "tsv")


@cache
def installed() -> tuple[dict[str, type[Importer]], dict[str, str]]:
    """The importers by name, and why any others cannot be loaded."""
    classes, broken = {}, {}
    for point in sorted(entry_points(group=GROUP), key=lambda point: point.name):
        try:
            loaded = point.load()
            if not (isinstance(loaded, type) and issubclass(loaded, Importer)):
                raise TypeError(f"{point.value} is not a subclass of tagwell.Importer")
            classes[point.name] = loaded
        except Exception as error:
            broken[point.name] = f"the importer {point.name!r} cannot be loaded: {error}"
    return classes, broken


class Importers:
    """An instance of each importer, for one import."""

    def __init__(
        self, options: ImportOptions, settings: Settings, when: Callable[[str], Interval]
    ) -> None:
        classes, self.broken = installed()
        if settings.format in self.broken:
            raise PluginError(self.broken[settings.format])
        if settings.format is not None and settings.format not in classes:
            known = ", ".join(classes)
            raise InputError(f"there is no format {settings.format!r}; --format takes {known}")
        self.by_name = {name: importer(options, when) for name, importer in classes.items()}
        self.names = {importer: name for name, importer in self.by_name.items()}
        self.forced = self.by_name.get(settings.format or "")
        # The standard importers come last, so that another may take over one of their suffixes.
        self._all = sorted(self.names, key=lambda each: isinstance(each, StandardImporter))
        self.by_suffix = {s: importer for importer in self._all[::-1] for s in importer.suffixes}
        self._maps_fields = settings.roles.maps_fields

    def claimant(self, folder: Directory) -> Importer | None:
        candidates = [self.forced] if self.forced else [] if self._maps_fields else self._all
        return next((importer for importer in candidates if importer.claims(folder)), None)

    def recognizing(self, file: File) -> Importer | None:
        """The importer that knows the file by its content."""
        candidates = [self.forced] if self.forced else self._all
        if self._maps_fields and not self.forced:
            # Whoever maps columns wants the rows as they are, whichever product wrote them.
            candidates = [each for each in candidates if isinstance(each, StandardImporter)]
        return next((importer for importer in candidates if importer.recognizes(file)), None)

    def within_export(self, claimant: Importer, file: File) -> Importer | None:
        """The importer for a file in a folder that `claimant` has claimed."""
        if claimant.recognizes(file):
            return claimant
        if self.forced or claimant.exclusive:
            return None
        importer = self.recognizing(file) or self.by_suffix.get(file.suffix)
        # Tables and web pages are the export's own account details and its copy for browsers.
        return None if isinstance(importer, RowImporter | Html) else importer

    def fallback(self, file: File, *, named: bool) -> Importer | None:
        """The importer for a file that none recognises. One that the user `named` must have one."""
        if forced := self.forced:
            takes_any = named or self.names[forced] in TEXT_FORMATS
            return forced if takes_any or file.suffix in forced.suffixes else None
        if (importer := self.by_suffix.get(file.suffix)) or not named:
            return importer
        if advice := ADVICE.get(file.suffix):
            raise Unreadable(f"{file.suffix} files cannot be imported; {advice}")
        if "\0" in file.head_text[:8]:
            raise Unreadable(not_text(file.encoding))
        for name in "json", "csv":
            if isinstance(rows := self.by_name.get(name), RowImporter) and rows.resembles(file):
                return rows
        known = ", ".join(self.by_name)
        raise Unreadable(f"cannot tell its format; name it with --format, one of {known}")
