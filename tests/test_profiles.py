"""Profiles, and loading the plugins that they name."""

import json
import re
import subprocess
import sys
import warnings

import jsonschema
import pytest
from support.stores import all_rows, counts, quiet, sql, words_plugin, write_profile

import tagwell
from tagwell.contracts.ranking import RETIRED
from tagwell.pipeline.profile import load_profile, read_document, shipped_names
from tagwell_engine.pipeline.pipeline import Pipeline

LAUGHS = "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 10)}]\n" for n in range(1, 12)
)
CONFIGURED = """
import pydantic, tagwell

class Configured(tagwell.Plugin):
    class Settings(pydantic.BaseModel):
        login: pydantic.SecretStr
        api_key: str
        colour: str = "red"

    @tagwell.hookimpl
    def extract(self, record):
        login = self.settings.login.get_secret_value()
        return [tagwell.Term(f"{len(login)}-{self.settings.colour}")]
"""


def load(path):
    return Pipeline(load_profile(path))


@pytest.mark.parametrize("name", shipped_names())
def test_every_shipped_profile_loads(name):
    assert {"wordnet", "chrono", "literal"} <= {plugin.name for plugin in load(name).plugins}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("plugins: [wordnett]", "'wordnett'.*installed: .*wordnet"),
        ("plugin: [wordnet]", "'plugin'.*plugins, search"),
        ("plugins: [{name: chrono, setings: {}}]", "'plugins.0.setings'.*name, settings, deferred"),
        ("plugins: [{name: chrono, settings: {zone: UTC}}]", "'settings.zone'.*timezone"),
        ("plugins: [{name: chrono, settings: {date_order: X}}]", "settings.date_order.*DMY"),
        ("plugins: [{name: literal, settings: {x: 1}}]", "'settings.x'"),
        ("plugins: []\nsearch: {kay: 1}", "'search.kay'.*valid keys"),
        ("plugins: [wordnet, chrono, wordnet]", "'wordnet' is listed twice"),
        ("plugins: [wordnet]\nplugins: [chrono]", "'plugins' appears twice"),
        ("plugins:\n\t- wordnet", "line 2.*tabs"),
        ("plugins: [7]", "plugins.0"),
        ("plugins: !!python/name:os.getcwd ''", "not valid YAML"),
        ("", "expected the key 'plugins'"),
        (LAUGHS, "limit of 100,000 values"),
        ("plugins: &self [*self]", "inside its own anchor"),
        ("plugins: " + "[" * 100, "limit of 64 levels"),
        ("plugins: " + "[" * 100_000, "nest"),
        ("#" * 300_000, "limit of 256 KiB"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_profile_is_refused_with_its_file_and_key(tmp_path, text, message):
    with pytest.raises(tagwell.ProfileError, match=rf"profile\.yaml: .*{message}"):
        load(write_profile(tmp_path, text))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_profile_is_read_as_editors_save_it(tmp_path, encoding):
    path = tmp_path / "saved.yaml"
    text = "# Zoë's\r\n\r\nplugins:\r\n- wordnet\r\n- name: chrono\r\n  settings:\r\nsearch:\r\n"
    path.write_bytes(text.encode(encoding))
    assert [plugin.name for plugin in load(path).plugins] == ["wordnet", "chrono"]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("import not_installed\nclass P: pass", "cannot be imported.*not_installed"),
        ("class P: pass", "not a subclass"),
        ("import tagwell\nclass P(tagwell.Plugin): pass", "no 'extract' hook"),
        (words_plugin("").replace("read_query", "read_querry"), "read_querry.*valid hooks"),
        (words_plugin("").replace("self, record", "self, note"), "note.*valid hooks"),
    ],
    ids=["import", "class", "no hook", "hook name", "hook argument"],
)
def test_a_broken_plugin_stops_start_up(tmp_path, distributions, source, message):
    distributions.install("broken", source)
    with pytest.raises(tagwell.ProfileError, match=rf"profile\.yaml: .*'broken'.*{message}"):
        load(write_profile(tmp_path, "plugins: [broken]"))


def test_two_packages_with_one_plugin_name_are_refused(distributions):
    distributions.install("rival", words_plugin(""), entry_points={"wordnet": "Words"})
    with pytest.raises(tagwell.ProfileError, match=r"both provide .wordnet."):
        load("default")


def test_only_the_plugins_named_are_imported(distributions):
    distributions.install("bystander", words_plugin(""))
    load("default")
    assert "tagwell_bystander" not in sys.modules


def test_the_store_remembers_its_profile_even_without_the_file(location, tmp_path):
    path = write_profile(tmp_path, "plugins: [{name: chrono, settings: {timezone: Asia/Tokyo}}]")
    quiet(location, profile=path).close()
    path.unlink()
    with quiet(location) as memory:
        assert memory.when("2027-03-01").start.hour == 15
    with pytest.warns(tagwell.TagwellWarning, match="keeps its own profile"):
        chat = quiet(location, profile="chat")
    with chat:
        chat.retag(switch=True)
    with quiet(location) as memory:
        assert memory.status().profile == "chat"


def test_a_profile_that_is_not_adopted_changes_nothing(memory, location):
    memory.add("apples")
    before = all_rows(location)
    with tagwell.open(location, profile="chat", adopt=False) as visitor:
        assert len(visitor.search("apples")) == 1
        assert visitor.retag().derived == 0
    assert all_rows(location) == before


def test_secrets_are_read_from_the_file_and_never_stored(location, tmp_path, distributions):
    distributions.install("configured", CONFIGURED)
    text = "plugins: [{name: configured, settings: {login: hunter2, api_key: sk-9, colour: blue}}]"
    path = write_profile(tmp_path, text)
    with quiet(location, profile=path) as memory:
        memory.add("x", id="a")
    write_profile(tmp_path, text.replace("hunter2", "hunter22").replace("sk-9", "sk-10"))
    with quiet(location) as memory:
        assert counts(memory, "configured") == (1, 0, 0), "a new secret is no reason to re-tag"
        assert memory.tags(memory.add("y").id)[0].term == "8-blue"
    stored = repr(all_rows(location))
    assert "hunter2" not in stored
    assert "sk-" not in stored
    path.unlink()
    with pytest.raises(tagwell.ProfileError, match="secret settings for configured"):
        quiet(location)


NESTED = """
import pydantic, tagwell

class Login(pydantic.BaseModel):
    phrase: pydantic.SecretStr

class Server(pydantic.BaseModel):
    login: Login
    fallback: "Server | None" = None

class Nested(tagwell.Plugin):
    class Settings(pydantic.BaseModel):
        servers: list[Server] = []
        pin: pydantic.Secret[str] | None = None
        url: pydantic.AnyUrl | None = None
        headers: dict[str, str] = {}
        accessToken: str = ""

    @tagwell.hookimpl
    def extract(self, record):
        return []
"""
HIDING_PLACES = [
    "servers: [{login: {phrase: hunter2}}]",
    "pin: hunter2",
    "url: 'https://me:hunter2@example.org'",
    "headers: {Authorization: hunter2}",
    "accessToken: hunter2",
]


@pytest.mark.parametrize("database", ["sqlite"])
@pytest.mark.parametrize("setting", HIDING_PLACES)
def test_a_secret_is_not_stored_wherever_it_is_set(location, tmp_path, distributions, setting):
    distributions.install("nested", NESTED)
    path = write_profile(tmp_path, f"plugins: [{{name: nested, settings: {{{setting}}}}}]")
    with quiet(location, profile=path) as memory:
        memory.add("x")
    assert "hunter2" not in repr(all_rows(location))


TYPED = """
import datetime, re, pydantic, tagwell

def first(text): ...
def second(text): ...

class Server(pydantic.BaseModel):
    host: str
    login: pydantic.SecretStr

class Typed(tagwell.Plugin):
    class Settings(pydantic.BaseModel):
        pattern: re.Pattern | None = None
        splitter: pydantic.ImportString | None = None
        holidays: dict[datetime.date, str] = {}
        servers: list[Server] = []
        url: pydantic.AnyUrl | None = None
        ceiling: float = 1

    @tagwell.hookimpl
    def extract(self, record):
        return []
"""


@pytest.mark.parametrize("database", ["sqlite"])
@pytest.mark.parametrize(
    ("setting", "before", "after", "stale"),
    [
        (f"pattern: {'word|' * 100}%s", "a", "b", 1),
        ("splitter: tagwell_typed.%s", "first", "second", 1),
        ("holidays: {%s: rest}", "2026-01-01", "2026-01-02", 1),
        ("ceiling: %s", ".inf", "2", 1),
        ("servers: [{host: %s, login: x}]", "a", "b", 1),
        ("servers: [{host: a, login: %s}]", "x", "y", 0),
        ("url: 'https://me:%s@example.org'", "x", "y", 0),
    ],
    ids=lambda value: str(value)[:20],
)
def test_tags_go_stale_when_a_setting_changes_and_only_then(
    location, tmp_path, distributions, setting, before, after, stale
):
    def opened(value):
        text = f"plugins: [{{name: typed, settings: {{{setting % value}}}}}]"
        return quiet(location, profile=write_profile(tmp_path, text))

    distributions.install("typed", TYPED)
    with opened(before) as memory:
        memory.add("x")
    distributions.install("typed", TYPED)
    with quiet(location) as memory:
        assert counts(memory, "typed") == (1, 0, 0)
    with opened(after) as memory:
        assert counts(memory, "typed") == (1 - stale, stale, 0)


@pytest.mark.parametrize("database", ["sqlite"])
def test_a_failure_is_stored_without_the_secrets_that_it_quotes(location, tmp_path, distributions):
    complaint = 'raise OSError(f"{login} {self.settings.api_key} https://me:s3cret@host refused")'
    distributions.install("configured", CONFIGURED.replace("return", f"{complaint} #"))
    text = "plugins: [{name: configured, settings: {login: hunter2, api_key: sk-9}}]"
    with quiet(location, profile=write_profile(tmp_path, text)) as memory:
        with pytest.warns(tagwell.TagwellWarning):
            memory.add("x")
        (failure,) = memory.status().plugins[0].failures
    assert failure.error == "OSError: *** *** https://me:***@host refused"


def test_a_plugin_may_have_an_init_of_its_own(tmp_path, distributions):
    source = words_plugin("").replace("Plugin):", "Plugin):\n    def __init__(self): self.n = 0")
    distributions.install("words", source)
    with quiet(tmp_path / "a.db", profile=write_profile(tmp_path, "plugins: [words]")) as memory:
        assert memory.tags(memory.add("soup").id)[0].term == "soup"


def test_a_mapping_is_a_profile_that_the_store_remembers(location):
    tokyo = {"plugins": [{"name": "chrono", "settings": {"timezone": "Asia/Tokyo"}}]}
    quiet(location, profile=tokyo).close()
    with quiet(location) as memory:
        assert memory.when("2027-03-01").start.hour == 15
    with pytest.raises(tagwell.ProfileError, match=r"search\.k1"):
        quiet(location, profile={"plugins": [], "search": {"k1": float("nan")}})


@pytest.mark.parametrize("database", ["sqlite"])
def test_a_mapping_with_a_secret_must_be_given_again(location, distributions):
    distributions.install("configured", CONFIGURED)
    settings = {"login": "hunter2", "api_key": "sk-9"}
    quiet(location, profile={"plugins": [{"name": "configured", "settings": settings}]}).close()
    assert "hunter2" not in repr(all_rows(location))
    with pytest.raises(tagwell.ProfileError, match="give the profile again"):
        quiet(location)


PLAIN = """
import dataclasses, pathlib, typing, tagwell

class Plain(tagwell.Plugin):
    @dataclasses.dataclass(frozen=True)
    class Settings:
        sort_key: str = "name"
        order: typing.Literal["up", "down"] = "up"
        cache: pathlib.Path = dataclasses.field(default=pathlib.Path(), metadata={"exclude": True})

    @tagwell.hookimpl
    def extract(self, record):
        return []
"""


@pytest.mark.parametrize("database", ["sqlite"])
def test_settings_may_be_a_dataclass(location, distributions):
    def opened(**settings):
        return quiet(location, profile={"plugins": [{"name": "plain", "settings": settings}]})

    distributions.install("plain", PLAIN)
    with opened() as memory:
        memory.add("x")
    with opened(cache="elsewhere") as memory:
        assert counts(memory, "plain") == (1, 0, 0)
    with opened(sort_key="date") as memory:
        assert counts(memory, "plain") == (0, 1, 0), "its name only looks like a secret's"
    with pytest.raises(tagwell.ProfileError, match=r"settings\.order: expected one of up, down"):
        opened(order="sideways")


@pytest.mark.parametrize("name", shipped_names())
def test_every_shipped_profile_is_valid_and_fits_the_schema(name):
    document = read_document(name)
    Pipeline(load_profile(document))
    jsonschema.validate(document, tagwell.Profile.schema())


def test_the_schema_knows_the_installed_plugins_settings(distributions):
    points = {"configured": "Configured", "odd": "Odd", "broken": "Absent"}
    odd = "class Odd(Configured):\n    class Settings(pydantic.BaseModel):\n        f: type(len)"
    odd = odd.replace("BaseModel)", "BaseModel, arbitrary_types_allowed=True)")
    distributions.install("configured", CONFIGURED + odd, entry_points=points)
    schema = tagwell.Profile.schema()
    fits = jsonschema.Draft202012Validator(schema).is_valid

    def fits_plugin(name, **settings):
        return fits({"plugins": [{"name": name, "settings": settings}]})

    assert fits_plugin("configured", login="a", api_key="b")
    assert fits_plugin("chrono", relative="anchor")
    assert fits_plugin("odd", f=1)
    assert not fits_plugin("configured", login="a", api_key="b", color="red")
    assert not fits_plugin("chrono", relative="sometimes")
    assert not fits_plugin("chrono", login="a")
    assert not fits({"plugins": ["broken"]})
    assert not fits({"plugins": [], "search": {"k1": -1}})
    assert schema["$defs"]["ChronoSettings"]["properties"]["date_order"]["description"]


def test_a_remembered_profile_gives_the_same_tags_without_pydantic(tmp_path):
    plugins = [
        {"name": "wordnet", "settings": {"stop_words": ["the"], "wordnet_folder": "/nowhere"}},
        {"name": "chrono", "settings": {"timezone": "Asia/Tokyo"}},
    ]
    with quiet(tmp_path / "a.db", profile={"plugins": plugins, "search": {"k1": 1}}) as memory:
        memory.add("The contract")
    program = (
        "import sys, tagwell; status = tagwell.open('a.db', background=False).status();"
        "print([plugin.current for plugin in status.plugins], 'pydantic' in sys.modules)"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path) == b"[1, 1] False\n"
    )


@pytest.mark.parametrize("database", ["sqlite"])
def test_a_retired_key_is_ignored_with_one_warning(location):
    key, advice = next(iter(RETIRED.items()))
    profile = {"plugins": ["wordnet"], "search": {key: 0.5}}
    with pytest.warns(tagwell.TagwellWarning, match=f"search.{key} .{re.escape(advice)}"):
        quiet(location, profile=profile).close()
    remembered = json.dumps({"source": "(mapping)", "copy": profile, "withheld": {}})
    sql(location, f"UPDATE tw_meta SET value = '{remembered}' WHERE name = 'profile'")
    with warnings.catch_warnings(action="error"), quiet(location) as memory:
        assert memory.search(memory.add("soup").content)


@pytest.mark.parametrize("database", ["sqlite"])
def test_a_shipped_profile_follows_an_upgrade(location, tmp_path, monkeypatch):
    monkeypatch.setattr("tagwell.pipeline.profile.SHIPPED", tmp_path)
    for plugins in ["literal"], ["literal", "wordnet"]:
        write_profile(tmp_path, f"plugins: {plugins}", "default.yaml")
        for _ in range(2):
            with quiet(location) as memory:
                assert [plugin.name for plugin in memory.status().plugins] == plugins


ENDLESS = """
import itertools, tagwell

class Endless(tagwell.Plugin):
    @tagwell.hookimpl
    def extract(self, record):
        return itertools.repeat(tagwell.Term("again"))

class InABatch(Endless):
    @tagwell.hookimpl
    def extract_batch(self, records):
        return map(self.extract, records)

class OfBatches(Endless):
    @tagwell.hookimpl
    def extract_batch(self, records):
        return itertools.repeat([])
"""


@pytest.mark.parametrize("database", ["sqlite"])
def test_a_plugin_that_yields_for_ever_fails_at_the_limit(location, distributions, monkeypatch):
    monkeypatch.setattr(tagwell.limits, "TAGS_PER_RECORD", 100)
    points = {name.lower(): name for name in ("Endless", "InABatch", "OfBatches")}
    distributions.install("endless", ENDLESS, entry_points=points)
    with quiet(location, profile={"plugins": list(points)}) as memory:
        with pytest.warns(tagwell.TagwellWarning):
            memory.add("x")
        assert all("more than" in each.failures[0].error for each in memory.status().plugins)
        with pytest.warns(tagwell.TagwellWarning, match="on the query.*more than the limit"):
            memory.search("x")
