"""`tagwell.Profile`: plugins at work with no store."""

from datetime import UTC, datetime

import pytest

import tagwell


def test_extract_gives_the_tags_that_a_store_would(location):
    record = {"id": "a", "content": "Dana renewed PROJ-7 last week.", "written_at": "2026-06-10"}
    with tagwell.open(location, profile="agent", background=False) as memory:
        memory.add(**record)
        stored = memory.tags("a")
    [extracted] = tagwell.Profile.of_store(location).extract([record])
    assert (extracted.id, extracted.errors) == ("a", [])
    assert sorted(map(repr, extracted.tags)) == sorted(map(repr, stored))


def test_a_place_with_no_store_has_the_default_profile_and_stays_empty(location):
    assert tagwell.Profile.of_store(location).selected == tagwell.Profile("default").selected
    with pytest.raises(tagwell.NoStoreError):
        tagwell.open(location, create=False)


def test_check_reads_times_in_the_profile_s_zone_and_refuses_what_add_would():
    profile = tagwell.Profile(
        {"plugins": [{"name": "chrono", "settings": {"timezone": "Etc/GMT-9"}}]}
    )
    draft = profile.check({"content": "Soup.", "expires_at": "2 March 2027"})
    assert draft.expires_at == datetime(2027, 3, 1, 15, tzinfo=UTC)
    with pytest.raises(tagwell.InputError, match="not label:value"):
        profile.check({"content": "Soup.", "properties": ["no colon"]})


def test_a_profile_can_be_listed_though_its_plugin_is_missing():
    profile = tagwell.Profile({"plugins": ["literal", "absent"]})
    assert [each.name for each in profile.installed() if each.selected] == ["literal"]
    with pytest.raises(tagwell.ProfileError, match="no plugin named 'absent'"):
        profile.extract(["Soup."])
