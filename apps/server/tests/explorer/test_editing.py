"""History and editing: every change is shown, and no edit is lost or made twice."""

import pytest

ID = "/record?id=a"
EDIT = "/record/edit?id=a"


def test_each_changed_field_is_shown_in_the_history(visitor, served):
    data, long = dict.fromkeys("abcde", "a value that is rather long"), "x" * 300
    served.add("Same.", id="a", data=data, properties=[f"note:{long} old"])
    served.update("a", "Same. ", data=data | {"e": 5}, properties=[f"note:{long} new"])
    page = visitor.get(ID)
    assert page.texts("del") == ["old", '"a value that is rather long"']
    assert page.texts("ins") == ["·", "new", "5"]


def test_a_property_that_an_update_moved_is_compared_with_itself(visitor, served):
    served.add("Same.", id="a", properties=["status:open", "by:ada"])
    served.update("a", properties=["status:closed"])
    assert visitor.get(ID).texts("del, ins") == ["open", "closed"]


def test_the_history_gives_times_in_the_viewers_zone(visitor, served):
    served.add("Same.", id="a")
    served.update("a", expires_at="2999-01-01T00:00Z")
    visitor.in_zone("Asia/Tokyo")
    assert visitor.get(ID).texts("ins") == ["2999-01-01T09:00:00+09:00"]


def test_an_earlier_and_a_deleted_version_are_read_in_full(visitor, served):
    old, new = (" ".join(f"{word}{n}" for n in range(6000)) for word in ("old", "new"))
    served.add(old, id="a", data={"kept": True})
    served.update("a", new)
    served.delete("a")
    page = visitor.follow(visitor.follow(visitor.get("/"), "deleted records"), "new0")
    in_full = [visitor.get(link["href"]) for link in page.select(".history a.push")]
    assert [each.texts(".version .content")[0] for each in in_full] == [new, old]
    assert '"kept": true' in in_full[1].text()
    assert visitor.follow(page, "See every change").texts("ins") == [new]

    visitor.press(in_full[1], "Restore version 1")
    assert served.get("a").content == old
    assert visitor.get("/deleted").records == []


def test_a_long_history_is_paged_and_each_version_is_compared_with_its_own_past(visitor, served):
    for number in range(1, 15):
        served.add(f"Draft {number}", id="a")
    first = visitor.get(ID)
    assert first.texts("del") == [str(number) for number in range(13, 3, -1)]
    assert visitor.follow(first, "Older versions").texts("del") == ["3", "2", "1"]


@pytest.mark.parametrize("ends", [("\r\n", "\r\n"), ("\n", "\r\n"), ("\r", "\n")])
def test_an_edit_keeps_line_breaks_and_what_was_not_touched(visitor, served, ends):
    properties = ["note:two\nlines", '"quoted":yes', "old:1"]
    fields = {"data": {"n": 1.0}, "expires_at": "2999", "written_at": "2026-03-04T18:00:00.5-08:00"}
    before = served.add("\nOne{}two{}three".format(*ends), id="a", properties=properties, **fields)
    visitor.in_zone("Asia/Tokyo")
    page = visitor.get(EDIT)
    typed = page.value("properties").replace("old:1", "new:2")
    visitor.press(page, "Save", content="\nOne\ntwo\nfour", properties=typed)
    assert served.get("a").to_json() == before.to_json() | {
        "content": "\nOne{}two{}four".format(*ends),
        "properties": [*properties[:2], "new:2"],
        "version": 2,
    }


def test_a_form_that_is_sent_twice_acts_once(visitor, served):
    served.add("Paris.", id="a")
    for url, text in [
        ("/record/new", "New."),
        (EDIT, "Rome."),
        ("/record/new?supersedes=a", "Oslo."),
    ]:
        form = visitor.get(url)
        assert [visitor.press(form, "Save", content=text).status for _ in "12"] == [200, 200]
    assert served.status().records == 3
    for button, heading in [("Delete", "Deleted record a"), ("Erase", "Deleted records")]:
        page = visitor.get(ID)
        assert [visitor.press(page, button).text("h1") for _ in "12"] == [heading, heading]

    visitor.press(visitor.get("/record/new"), "Save", content="New.")
    assert len(served.search("new")) == 2


def test_an_edit_is_merged_with_another_writers(visitor, served):
    served.add("Ada lives in Paris.", id="a", properties=["status:open", "by:ada", "keep:1"])
    form = visitor.get(EDIT)
    served.update("a", properties=["status:closed"], data=[1])
    typed = {"content": "Ada lives in Rome.", "properties": "status:open\nkeep:1\ncity:Rome"}
    conflict = visitor.press(form, "Save", **typed)
    assert "closed" in conflict.text("ins")
    assert "keep both" in conflict.text()
    assert served.get("a").version == 2

    visitor.press(conflict, "Save")
    record = served.get("a")
    assert (record.content, record.data) == ("Ada lives in Rome.", [1])
    assert set(record.properties) == {"status:closed", "keep:1", "city:Rome"}


def test_two_changes_to_the_text_are_both_shown_before_one_is_replaced(visitor, served):
    served.add("Paris.", id="a")
    form = visitor.get(EDIT)
    served.update("a", "Oslo.")
    conflict = visitor.press(form, "Save", content="Rome.")
    assert (conflict.text("ins"), conflict.value("content")) == ("Oslo", "Rome.")
    assert "Saving puts yours in its place" in conflict.text()


@pytest.mark.parametrize("purge", [False, True])
def test_the_text_outlives_a_deletion_during_the_edit(visitor, served, purge):
    served.add("Paris.", id="a", properties=["by:ada"])
    form = visitor.get(EDIT)
    served.delete("a", purge=purge)
    conflict = visitor.press(form, "Save", content="Rome.")
    assert ("erased" if purge else "deleted") in conflict.text("[role=alert]")
    assert not served.existing(["a"])
    visitor.press(conflict, "Save")
    assert (served.get("a").content, served.get("a").properties) == ("Rome.", ["by:ada"])


def test_an_unknown_id_in_the_form_is_named_beside_the_typed_text(visitor):
    page = visitor.press(visitor.get("/record/new"), "Save", content="Rome.", supersedes="nowhere")
    assert "'nowhere'" in page.text("[role=alert]")
    assert page.value("content") == "Rome."


@pytest.mark.parametrize("button", ["Delete", "Erase for ever"])
def test_a_stale_page_removes_nothing(visitor, served, button):
    served.add("Old.", id="a")
    if button != "Delete":
        served.delete("a")
    stale = visitor.get(ID)
    served.add("Written again.", id="a")
    assert "nothing was deleted" in visitor.press(stale, button).text("[role=alert]")
    assert served.get("a").content == "Written again."


@pytest.mark.parametrize("on_its_own_page", [False, True])
def test_a_stale_page_restores_nothing(visitor, served, on_its_own_page):
    served.add("Paris.", id="a")
    served.update("a", "Rome.")
    stale = visitor.get(ID)
    if on_its_own_page:
        stale = visitor.get(stale.select(".history a.push")[-1]["href"])
    served.update("a", "Oslo.")
    warned = visitor.press(stale, "Restore version 1")
    assert "nothing was restored" in warned.text("[role=alert]")
    assert served.get("a").content == "Oslo."
    assert [visitor.press(warned, "Restore version 1").text("[role=alert]") for _ in "12"] == [
        ""
    ] * 2
    assert (served.get("a").content, served.get("a").version) == ("Paris.", 4)


def test_a_successor_is_merged_with_a_change_to_the_old_record(visitor, served):
    served.add("Paris.", id="a", properties=["status:open"])
    form = visitor.follow(visitor.get(ID), "Supersede")
    served.update("a", "Oslo.", properties=["status:closed"])
    conflict = visitor.press(form, "Save", content="Rome.")
    assert conflict.texts("ins") == ["Oslo", "closed"]
    assert served.status().records == 1
    visitor.press(conflict, "Save")
    new = served.get(served.get("a").superseded_by)
    assert (new.content, new.properties) == ("Rome.", ["status:closed"])


def test_a_second_successor_is_saved_only_after_the_first_is_shown(visitor, served):
    served.add("Paris.", id="a")
    form = visitor.follow(visitor.get(ID), "Supersede")
    served.add("Oslo.", id="theirs", supersedes=["a"])
    conflict = visitor.press(form, "Save", content="Rome.")
    assert "was superseded" in conflict.text("[role=alert]")
    assert conflict.text(".record .content") == "Oslo."
    assert served.status().records == 2
    visitor.press(conflict, "Save")
    assert [each.record.content for each in served.timeline()] == ["Rome."]


@pytest.mark.parametrize("purge", [False, True])
def test_a_successors_text_outlives_the_old_records_deletion(visitor, served, purge):
    served.add("Paris.", id="a")
    form = visitor.follow(visitor.get(ID), "Supersede")
    served.delete("a", purge=purge)
    conflict = visitor.press(form, "Save", content="Rome.")
    assert ("erased" if purge else "deleted") in conflict.text("[role=alert]")
    visitor.press(conflict, "Save")
    assert [each.record.content for each in served.timeline()] == ["Rome."]


@pytest.mark.parametrize("is_deleted", [False, True])
def test_a_stale_brief_switches_nothing(visitor, served, is_deleted):
    served.add("Use metric units.", id="a", properties=["standing:true"])
    stale = visitor.get("/brief")
    served.delete("a") if is_deleted else served.update("a", "Never mention walnuts.")
    assert "nothing was switched" in visitor.press(stale, "In the brief").text("[role=alert]")
    assert len(served.history("a")) == 2


def test_a_stale_link_leads_to_the_deleted_record_or_back_to_its_namespace(visitor, served):
    served.add("Old.", id="a")
    stale = visitor.get(ID)
    served.delete("a")
    assert visitor.follow(stale, "Supersede").text("h1") == "Deleted record a"
    served.delete("a", purge=True)
    way_out = visitor.follow(stale, "Supersede").named("a", "Go to search")
    assert way_out["href"] == f"/?namespace={served.namespace}"


def test_a_version_that_superseded_a_deleted_record_is_restored(visitor, served):
    served.add("Paris.", id="old")
    served.add("Rome.", id="a", supersedes=["old"])
    served.delete(["a", "old"])
    page = visitor.press(visitor.get(ID), "Restore version 1")
    assert "has been deleted since" in page.text("[role=alert]")
    assert (served.get("a").content, served.get("a").supersedes) == ("Rome.", [])


@pytest.mark.parametrize(("expiry", "is_kept"), [("2999", True), ("2001", False)])
def test_a_successor_keeps_the_data_and_an_expiry_that_lies_ahead(visitor, served, expiry, is_kept):
    old = served.add("Paris.", id="a", data={"n": 1}, expires_at=expiry, written_at="2000")
    form = visitor.follow(visitor.get(ID), "Supersede")
    assert ("except its expiry" in form.text()) != is_kept
    visitor.press(form, "Save", content="Rome.")
    new = served.get(served.get("a").superseded_by)
    assert (new.data, new.expires_at) == ({"n": 1}, old.expires_at if is_kept else None)
    assert new.written_at > old.written_at


def test_times_are_typed_and_shown_in_the_viewers_zone(visitor, served):
    visitor.in_zone("America/Los_Angeles")
    typed = {"content": "Dentist tomorrow.", "written_at": "2026-03-04 18:00"}
    page = visitor.press(visitor.get("/record/new"), "Save", **typed)
    assert served.timeline()[0].record.written_at.isoformat() == "2026-03-04T18:00:00-08:00"
    for zone, written in [
        ("America/Los_Angeles", "4 Mar 2026, 18:00"),
        ("../no/zone", "5 Mar 2026, 02:00"),
    ]:
        visitor.in_zone(zone)
        page = visitor.get(page.reply.url)
        assert page.text(".current time") == written
        assert page.text(".chip.date") == "tomorrow → 5 Mar 2026"
