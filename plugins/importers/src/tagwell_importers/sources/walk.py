"""Finding the files that the user named, and those in their folders."""

import os
import stat
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from itertools import filterfalse
from pathlib import Path
from typing import IO, Any, NamedTuple, cast

from tagwell import Importer, InputError, Problem
from tagwell_importers.notes.vaults import Vault, vault_of
from tagwell_importers.origins import printable
from tagwell_importers.problems import listed
from tagwell_importers.settings import expand
from tagwell_importers.sources.files import HIDDEN, Directory, DiskFile, DiskFolder, File, Kind
from tagwell_importers.sources.streams import Stream

Named = str | os.PathLike[str] | IO[bytes]


class Found(NamedTuple):
    file: File
    path: str
    """From the folder that is walked."""
    claimant: Importer | None
    """The importer whose export holds the file."""


class Unread(NamedTuple):
    """Files that were passed over for one reason."""

    reason: str
    paths: list[str]


def locate(
    paths: Named | Iterable[Named], name: str | None, encoding: str, stack: ExitStack
) -> list[File | Directory]:
    """What `paths` name. One that is missing refuses them all. `stack` closes the pipes."""
    is_several = isinstance(paths, Iterable) and not _is_named(paths)
    given: list[Any] = list(cast(Any, paths)) if is_several else [paths]
    for each in filterfalse(_is_named, given):
        raise InputError(f"a file is a path, or is open in binary mode, not {type(each).__name__}")
    located: list[File | Directory] = []
    for each in dict.fromkeys(given):
        if each == "-":
            located.append(Stream(sys.stdin.buffer, name or "", "standard input", encoding))
        elif isinstance(each, str | os.PathLike):
            try:
                located.append(_on_disk(expand(each), encoding, stack))
            except (OSError, ValueError) as error:
                cause = getattr(error, "strerror", error)
                raise InputError(f"cannot read {os.fspath(each)!r}: {cause}") from None
        else:
            own = getattr(each, "name", None)
            known = name or (Path(own).name if isinstance(own, str) and own != "<stdin>" else "")
            located.append(Stream(each, known, known or "the file", encoding))
    return located


def _is_named(given: object) -> bool:
    return isinstance(given, str | os.PathLike) or hasattr(given, "read")


def _on_disk(name: str, encoding: str, stack: ExitStack) -> File | Directory:
    mode, path = os.stat(name).st_mode, Path(name)  # noqa: PTH116
    if stat.S_ISDIR(mode):
        return DiskFolder(path, encoding)
    if stat.S_ISREG(mode):
        return DiskFile(DiskFolder(path.parent, encoding), path.name, str(path))
    pipe = stack.enter_context(path.open("rb"))
    return Stream(pipe, path.name if path.suffix else "", str(path), encoding)


class Walk:
    """The files under a folder, in order of name, and what was passed over on the way.

    `mirrored` has the patterns that synced folders exclude. They hold in any that the walk enters.
    """

    def __init__(
        self,
        top: Directory,
        exclude: Sequence[str],
        claimant: Callable[[Directory], Importer | None] = lambda _: None,
        *,
        mirrored: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        self.top = top
        self.unreadable: dict[str, Problem] = {}
        self.passed_over: defaultdict[str, list[str]] = defaultdict(list)
        self._mirrored = mirrored or {}
        self._exclusions = [("", _matcher(exclude))]
        """Each folder that has patterns, as a prefix of paths, and what they match."""
        self._trees = [top.location]
        """Where the folder, and each link that was followed, really lie."""
        self.files = list(self._files(claimant))

    def report(self, quiet: Sequence[str] = ()) -> Iterator[Problem | Unread]:
        """What was not read. Files that were passed over for a `quiet` reason get no warning."""
        yield from self.unreadable.values()
        for reason, paths in self.passed_over.items():
            yield Unread(reason, paths)
            if reason not in quiet:
                cause = f"skipped as {reason}: {listed(paths, len(paths))}"
                yield Problem(self.top.label, cause, refused=False)

    def _files(self, claimant_of: Callable[[Directory], Importer | None]) -> Iterator[Found]:
        pending: list[tuple[Directory, str, Importer | None]] = [(self.top, "", None)]
        while pending:
            folder, prefix, claimant = pending.pop()
            try:
                entries, vault = folder.entries(), vault_of(folder)
            except OSError as error:
                self.unreadable[prefix] = Problem(folder.label, f"cannot read it: {error.strerror}")
                continue
            if self._mirrored and (patterns := self._mirrored.get(printable(folder.location))):
                self._exclusions.append((prefix, _matcher(patterns)))
            claimant = claimant or claimant_of(folder)
            subfolders = []
            for name, kind in entries.items():
                path = prefix + name
                if reason := self._reason_to_skip(folder, path, kind, vault):
                    self.passed_over[reason].append(path)
                elif kind != "file":
                    subfolders.append((folder.subfolder(name), f"{path}/", claimant))
                elif file := folder.file(name):
                    yield Found(file, path, claimant)
                else:
                    self.unreadable[path] = Problem(f"{self.top.label}/{path}", "cannot read it")
            pending += reversed(subfolders)

    def _reason_to_skip(
        self, folder: Directory, path: str, kind: Kind, vault: Vault | None
    ) -> str | None:
        name, slash = path.rpartition("/")[2], "/" * (kind in ("folder", "a link to a folder"))
        if name.startswith(HIDDEN):
            return "hidden"
        if self._is_excluded(path + slash) or (vault and vault.excludes(folder, name + slash)):
            return "excluded"
        if vault and vault.is_internal(folder, name):
            return "the vault's own files"
        if kind == "a link to a folder":
            return self._follow((folder.location / name).resolve())
        return None if kind in ("file", "folder") else kind

    def _is_excluded(self, path: str) -> bool:
        return any(
            path.startswith(prefix) and matches(path.removeprefix(prefix))
            for prefix, matches in self._exclusions
        )

    def _follow(self, target: Path) -> str | None:
        """Why a link is not followed. It must not lead in a circle, or around an exclusion."""
        if target.name.startswith(HIDDEN):
            return "a link to a hidden folder"
        if any(target.is_relative_to(tree) or tree.is_relative_to(target) for tree in self._trees):
            return "a link that leads back to the same folders"
        self._trees.append(target)
        return None


def _matcher(patterns: Sequence[str]) -> Callable[[str], bool]:
    if not patterns:
        return lambda _: False
    from pathspec import GitIgnoreSpec

    # A shell completes a folder as ./drafts/, which .gitignore spells /drafts/.
    lines = [pattern[1:] if pattern.startswith("./") else pattern for pattern in patterns]
    try:
        return GitIgnoreSpec.from_lines(lines).match_file
    except ValueError as error:
        raise InputError(f"--exclude: {error}") from None
