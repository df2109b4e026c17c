"""A plugin's settings: their kinds, their secrets, their schema, and when they make tags stale."""

import jsonschema
import pytest
from support.stores import all_rows, counts, quiet, words_plugin, write_profile

import tagwell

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
