"""The checks that an importer must pass to be trusted with people's files."""

import io
import os
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from importlib.metadata import entry_points
from itertools import accumulate
from pathlib import Path
from typing import Any

import tagwell
from tagwell import Draft, Problem
from tagwell.testing.verdicts import require

OTHER_FILES = {
    "note.md": b"---\ntitle: Plan\n---\nFrom Ann: we ship on 1 March.\n",
    "rows.csv": b"id,content\n1,Hello\n",
    "rows.jsonl": b'{"content": "Hello"}\n',
    "rows.json": b'[{"content": "Hello"}]',
}
CUTS = 8


class ImporterConformance:
    """Subclass this in a test file, under a name that starts with `Test`, and set both names."""

    importer: str
    """The name of an installed importer's entry point."""

    samples: Sequence[str | os.PathLike[str]]
    """Sound files or folders in its format."""

    def test_samples_are_recognized_and_give_records(self) -> None:
        require(self.samples, "give at least one sample")
        for sample in self.samples:
            drafts = self._drafts(sample, format=self.importer)
            require(drafts, f"{sample} gave no record")
            require(self._drafts(sample) == drafts, f"{sample} reads otherwise without --format")

    def test_importing_again_adds_nothing(self) -> None:
        for sample in self.samples:
            drafts = self._drafts(sample)
            require(self._drafts(sample) == drafts, f"{sample} gave other records the second time")
            repeated = [id_ for id_, n in Counter(draft.id for draft in drafts).items() if n > 1]
            require(not repeated, f"records of {sample} replace each other, with ids {repeated}")

    def test_samples_read_the_same_from_a_zip(self, tmp_path: Path) -> None:
        for sample in map(Path, self.samples):
            archive = shutil.make_archive(str(tmp_path / "a"), "zip", sample.parent, sample.name)
            same = _contents(self._drafts(archive)) == _contents(self._drafts(sample))
            require(same, f"{sample} reads otherwise from a zip; read only through `source`")

    def test_text_reads_the_same_as_windows_saves_it(self) -> None:
        for name, data in self._files():
            if data.decode(errors="replace").encode() == data and not data.startswith(b"%PDF"):
                lines = data.decode("utf-8-sig").replace("\r\n", "\n").replace("\n", "\r\n")
                clean, resaved = (io.BytesIO(each) for each in (data, lines.encode("utf-8-sig")))
                require(
                    _contents(self._drafts(resaved, name=name))
                    == _contents(self._drafts(clean, name=name)),
                    f"{name} reads otherwise with a byte-order mark and CRLF; use `open_text`",
                )

    def test_damaged_files_are_refused_without_a_crash(self) -> None:
        for name, data in self._files():
            cuts = [data[: len(data) * step // CUTS] for step in range(CUTS)]
            cuts += accumulate(data.splitlines(keepends=True)[:CUTS])
            for damaged in *cuts, *(cut + b"\xff\0" + data[len(cut) + 9 :] for cut in cuts):
                for item in tagwell.read_files(
                    io.BytesIO(damaged), name=name, format=self.importer
                ):
                    crashed = isinstance(item, Problem) and "its importer failed" in item.cause
                    require(
                        not crashed, f"raise InputError or yield a Problem, in place of: {item}"
                    )

    def test_other_formats_are_left_alone(self) -> None:
        [point] = entry_points(group="tagwell.importers", name=self.importer)
        for name, data in OTHER_FILES.items():
            if Path(name).suffix not in point.load().suffixes:
                drafts = self._drafts(io.BytesIO(data), name=name)
                expected = "From Ann: we ship on 1 March." if name == "note.md" else "Hello"
                require(_contents(drafts) == [expected], f"it takes {name} for its own format")

    def _files(self) -> Iterator[tuple[str, bytes]]:
        paths = map(Path, self.samples)
        return ((path.name, path.read_bytes()) for path in paths if path.is_file())

    def _drafts(self, file: Any, **options: Any) -> list[Draft]:
        items = list(tagwell.read_files(file, **options))
        refusals = [str(item) for item in items if isinstance(item, Problem) and item.refused]
        require(not refusals, "\n".join(refusals))
        return [item for item in items if isinstance(item, Draft)]


def _contents(drafts: list[Draft]) -> list[str]:
    return [draft.content for draft in drafts]
