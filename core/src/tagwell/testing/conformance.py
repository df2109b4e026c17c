"""The checks that a plugin must pass for its tags to be stored once and trusted afterwards."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from copy import deepcopy
from dataclasses import replace
from datetime import UTC, datetime
from threading import Barrier
from types import MappingProxyType
from typing import Any

import pytest
from packaging.version import InvalidVersion, Version

from tagwell.contracts.errors import InputError, ProfileError
from tagwell.contracts.records import Record
from tagwell.contracts.tags import Tag, Vector
from tagwell.pipeline.host import LoadedPlugin, load_plugin
from tagwell.testing import texts
from tagwell.testing.elsewhere import Reply, Request, run_elsewhere
from tagwell.testing.meaning import require_comparable_vectors, require_sound_scores
from tagwell.testing.verdicts import (
    require,
    require_consistent_fields,
    require_same,
    require_steady_spans,
    require_valid,
    valid_tags,
)

WRITTEN_AT = datetime(2026, 3, 4, 12, 30, tzinfo=UTC)
# Another century, month, weekday and hour on each side of the present.
OTHER_TIMES = (datetime(1987, 11, 29, 23, 59, tzinfo=UTC), datetime(2093, 7, 17, 1, tzinfo=UTC))
OTHER_MACHINES = (
    {"PYTHONHASHSEED": "1", "TZ": "EAST-14", "LC_ALL": "C"},
    {"PYTHONHASHSEED": "2", "TZ": "WEST+11", "LC_ALL": "C.UTF-8"},
)
THREADS = 8
ROUNDS_PER_THREAD = 20


class Conformance:
    """Subclass this in a test file, under a name that starts with `Test`, and set `plugin`."""

    plugin: str
    """The name of an installed plugin's entry point."""

    settings: Mapping[str, Any] = MappingProxyType({})
    """Its settings, as a profile would give them."""

    samples: Sequence[str] = ()
    """Texts that it tags, to be tried along with the kit's own."""

    timeout: float = 120
    """Seconds after which a check that runs in a new process is taken to hang."""

    def test_entry_point_loads_with_an_ordered_version(self) -> None:
        version = self._load().version.version
        try:
            Version(version)
        except InvalidVersion:
            pytest.fail(f"the version {version!r} is not PEP 440, so upgrades cannot be ordered")

    def test_version_is_the_same_in_every_process(self) -> None:
        here = self._load().version
        for machine in OTHER_MACHINES:
            require(
                self._elsewhere([], machine).version == here,
                "fingerprint() or a default setting differs between processes, "
                "so every start would re-derive every record",
            )

    def test_settings_are_kept(self) -> None:
        instance = self._load().instance
        require(
            instance.Settings is None or isinstance(instance.settings, instance.Settings),
            "self.settings is not the Settings given to __init__, "
            "so a change of settings would not re-derive any tags",
        )

    def test_unknown_settings_are_refused(self) -> None:
        self._load()
        with suppress(ProfileError):
            load_plugin(self.plugin, {**self.settings, "no_such_setting": 1})
            pytest.fail("a misspelt setting was accepted: remove extra='allow' from Settings")

    def test_tags_are_valid(self) -> None:
        require(
            any(_tags(self._load_tagger(), self._records())),
            "no text got a tag, so the other checks prove nothing: set `samples`",
        )

    def test_fields_of_a_label_have_one_type(self) -> None:
        found = _tags(self._load_tagger(), self._records())
        require_consistent_fields(tag for tags in found for tag in tags)

    def test_spans_count_characters(self) -> None:
        plugin = self._load_deterministic()
        for record in self._records():
            require_steady_spans(plugin, record)

    def test_records_are_left_unchanged(self) -> None:
        records = [replace(record, properties=["z:1", "a:2"]) for record in self._records()]
        originals = deepcopy(records)
        plugin = self._load_tagger()
        _tags(plugin, records)
        plugin.extract_batch(records)
        require(records == originals, "the plugin changed a record, which other plugins share")

    def test_same_tags_across_calls(self) -> None:
        plugin, records = self._load_deterministic(), self._records()
        first = _tags(plugin, records)
        require_same(records, first, _tags(plugin, records), "on a second call")
        backwards = _tags(self._load_tagger(), records[::-1])[::-1]
        require_same(records, first, backwards, "with the order of the records")

    def test_same_tags_across_threads(self) -> None:
        # Nothing has been through `shared` yet, so that whatever it sets up lazily is raced too.
        shared, records = self._load_tagger(), self._records()
        rounds = ROUNDS_PER_THREAD if shared.instance.deterministic else 1
        turns = [(records[start:] + records[:start]) * rounds for start in range(THREADS)]
        together = Barrier(THREADS)

        def work(turn: list[Record]) -> list[list[Tag]]:
            together.wait()
            return _tags(shared, turn)

        with _frequent_thread_switches(), ThreadPoolExecutor(THREADS) as pool:
            results = list(pool.map(work, turns))
        if shared.instance.deterministic:
            alone = dict(zip(records, _tags(self._load_tagger(), records), strict=True))
            for turn, found in zip(turns, results, strict=True):
                expected = [alone[record] for record in turn]
                require_same(turn, expected, found, "when threads shared the plugin")

    def test_same_tags_across_processes(self) -> None:
        records = self._records()
        here = _tags(self._load_deterministic(), records)
        for machine in OTHER_MACHINES:
            there = self._elsewhere(records, machine).tags
            require_same(records, here, there, f"in a process with {machine}")

    def test_tags_ignore_the_clock(self) -> None:
        records = self._records()
        today = _tags(self._load_deterministic(), records)
        for clock in OTHER_TIMES:
            then = self._elsewhere(records, {}, clock).tags
            require_same(records, today, then, f"in a process with its clock at {clock:%Y-%m-%d}")

    def test_tags_ignore_id_properties_thread_and_version(self) -> None:
        self._require_ignored(id="another-id")
        self._require_ignored(properties=["org:Globex", "due:2031-05-06"])
        self._require_ignored(thread="another thread")
        self._require_ignored(version=7)

    def test_tags_ignore_written_at(self) -> None:
        if self._load_tagger().version.reads_written_at:
            pytest.skip("the plugin declares reads_written_at")
        for moment in OTHER_TIMES:
            self._require_ignored(written_at=moment)

    def test_batch_equals_single(self) -> None:
        plugin, records = self._load_tagger(), self._records(*texts.EMPTY, *texts.ODD_UNICODE)
        # The same content at another time: a batch must neither drop nor confuse repeats.
        records += [replace(record, written_at=OTHER_TIMES[0]) for record in self._records()]
        batch = []
        for record, result in zip(records, plugin.extract_batch(records), strict=True):
            if isinstance(result, Exception):
                raise result
            batch.append(list(result))
            require_valid(plugin, record.content, batch[-1])
        if plugin.instance.deterministic:
            require_same(records, _tags(plugin, records), batch, "in a batch")

    def test_empty_input(self) -> None:
        _tags(self._load_tagger(), _as_records(texts.EMPTY))

    def test_odd_unicode(self) -> None:
        # Each is also glued to a sample, to reach the code that runs after a match.
        glued = [f"{sample}{odd}{sample}" for sample in self.samples for odd in texts.ODD_UNICODE]
        _tags(self._load_tagger(), _as_records([*texts.ODD_UNICODE, *glued]))

    def test_huge_input(self) -> None:
        plugin = self._load_tagger()
        records = _as_records(texts.huge([record.content for record in self._records()]))
        for record, tags in zip(records, self._elsewhere(records, {}).tags, strict=True):
            require_valid(plugin, record.content, tags)

    def test_any_text_can_be_a_query(self) -> None:
        plugin = self._load_tagger()
        if not plugin.reads_queries:
            pytest.skip("a plugin that makes only links is shown no query")
        for record in self._records(*texts.EMPTY, *texts.ODD_UNICODE):
            require_valid(plugin, record.content, plugin.read_query(record.content, WRITTEN_AT))
            with suppress(InputError):
                plugin.read_when(record.content, WRITTEN_AT)

    def test_vectors_can_be_compared(self) -> None:
        plugin = self._load_tagger()
        if Vector not in plugin.instance.kinds:
            pytest.skip("the plugin makes no vectors")
        require_comparable_vectors(plugin, self._records(" ".join(texts.ORDINARY) * 5))

    def test_rerank_gives_each_hit_a_score(self) -> None:
        plugin = self._load()
        if not plugin.has("rerank"):
            pytest.skip("the plugin has no rerank hook")
        odd = [texts.EMPTY[0], " ".join(texts.ODD_UNICODE), " ".join(texts.ORDINARY) * 100]
        require_sound_scores(plugin, [texts.ORDINARY[0], *odd], self._records(*odd))

    def _load(self) -> LoadedPlugin:
        require(hasattr(self, "plugin"), "set `plugin` to the name of the plugin's entry point")
        require(not isinstance(self.samples, str), "`samples` must be a list of texts")
        try:
            return load_plugin(self.plugin, self.settings)
        except ProfileError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from error.__cause__

    def _load_tagger(self) -> LoadedPlugin:
        plugin = self._load()
        if not plugin.has("extract"):
            pytest.skip("the plugin only reranks")
        return plugin

    def _load_deterministic(self) -> LoadedPlugin:
        plugin = self._load_tagger()
        if not plugin.instance.deterministic:
            pytest.skip("the plugin declares deterministic = False")
        return plugin

    def _records(self, *more: str) -> list[Record]:
        return _as_records([*self.samples, *texts.ORDINARY, *more])

    def _require_ignored(self, **change: Any) -> None:
        records = self._records()
        usual = _tags(self._load_deterministic(), records)
        # A new instance, so that a cache keyed on content cannot hide the difference.
        changed = _tags(self._load(), [replace(record, **change) for record in records])
        require_same(records, usual, changed, f"with the record's {', '.join(change)}")

    def _elsewhere(
        self, records: Sequence[Record], machine: Mapping[str, str], clock: datetime | None = None
    ) -> Reply:
        request = Request(self.plugin, dict(self.settings), records, clock)
        return run_elsewhere(request, machine, self.timeout)


def _as_records(contents: Sequence[str]) -> list[Record]:
    # All share one id, as a record's versions do, which exposes a cache keyed on it.
    return [Record(id="sample", content=content, written_at=WRITTEN_AT) for content in contents]


def _tags(plugin: LoadedPlugin, records: Sequence[Record]) -> list[list[Tag]]:
    return [valid_tags(plugin, record) for record in records]


@contextmanager
def _frequent_thread_switches() -> Iterator[None]:
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        yield
    finally:
        sys.setswitchinterval(usual)
