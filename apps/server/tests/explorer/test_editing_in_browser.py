"""Editing and history in a real browser."""

import pytest
from playwright.sync_api import expect
from support.browsing import button, link, results

pytestmark = pytest.mark.slow


def test_a_record_is_added_edited_restored_superseded_and_erased(page, served):
    page.goto("/record/new")
    page.get_by_label("Content").fill("Ada lives in Paris.\nShe likes it.")
    page.get_by_label("Properties").fill("urgent")
    button(page, "Save").click()
    expect(page.get_by_role("alert")).to_contain_text("not label:value")
    page.get_by_label("Properties").fill("speaker:Ada")
    button(page, "Save").dblclick()
    expect(page.get_by_role("complementary")).to_contain_text("Tags by wordnet")
    (entry,) = served.timeline()
    assert entry.record.content == "Ada lives in Paris.\nShe likes it."

    link(page, "Edit").click()
    page.get_by_label("Content").fill("Ada lives in Rome.\nShe likes it.")
    button(page, "Save").click()
    expect(page.locator("del")).to_have_text("Paris")
    expect(page.locator("ins")).to_have_text("Rome")
    button(page, "Restore version 1").click()
    expect(page.locator(".current")).to_contain_text("Paris")

    link(page, "Supersede").click()
    page.get_by_label("Content").fill("Ada lives in Berlin.")
    button(page, "Save").click()
    expect(page.locator(".record", has_text="Paris")).to_contain_text("superseded")
    button(page, "Delete").click()
    link(page, "deleted records").click()
    results(page).click()
    page.once("dialog", lambda dialog: dialog.accept())
    button(page, "Erase for ever").click()
    expect(page.get_by_role("alert")).to_contain_text("erased")
    assert served.deleted() == []


def test_an_edit_outlives_a_lost_link_a_lost_session_and_another_writer(page, server, served):
    served.add("Windows\r\nlines", id="a", properties=["note:two\nlines"])
    page.goto("/record/edit?id=a")
    page.get_by_label("Content").fill("Windows\nfiles")
    page.route("**/record/edit*", lambda route: route.abort(), times=1)
    button(page, "Save").click()
    expect(page.get_by_role("alert")).to_contain_text("Your text is still here")
    cookies = page.context.cookies()
    page.context.clear_cookies()
    button(page, "Save").click()
    expect(page.get_by_role("alert")).to_contain_text("signed out")
    page.context.add_cookies(cookies)

    served.update("a", properties=["by:agent"])
    button(page, "Save").click()
    expect(page.locator("ins")).to_contain_text("by:agent")
    with page.expect_event("dialog") as leaving:
        page.once("dialog", lambda dialog: dialog.dismiss())
        link(page, "Timeline").click(no_wait_after=True)
    assert leaving.value.type == "beforeunload"
    button(page, "Save").click()
    expect(page.locator(".current")).to_contain_text("files")
    record = served.get("a")
    assert record.content == "Windows\r\nfiles"
    assert set(record.properties) == {"note:two\nlines", "by:agent"}


def test_going_back_to_a_form_does_not_revert_another_writer(page, served):
    served.add("Paris.", id="a", properties=["status:open"])
    page.goto("/record/edit?id=a")
    page.get_by_label("Properties").fill("status:open\nby:ada")
    link(page, "Cancel").click()
    expect(page.locator(".current")).to_be_visible()
    served.update("a", properties=["status:closed"])
    page.go_back()
    page.get_by_label("Content").fill("Rome.")
    button(page, "Save").click()
    expect(page.locator(".current")).to_contain_text("Rome")
    assert served.get("a").properties == ["status:closed"]


def test_a_form_takes_no_text_while_it_is_being_saved(page):
    held, content = [], page.get_by_label("Content")
    page.goto("/record/new")
    page.route("**/record/new", lambda route: held.append(route))
    content.fill("Sent")
    with page.expect_request("**/record/new"):
        button(page, "Save").click()
    content.press("!")
    assert content.input_value() == "Sent"
    held[0].abort()
    expect(page.get_by_role("alert")).to_be_visible()
    content.press("!")
    assert "!" in content.input_value()


def test_a_history_shows_both_ends_of_a_long_note_and_a_stale_page_erases_nothing(page, served):
    filler = "我们明天讨论预算。Nothing new here.\r\n" * 100
    for start, end in [("May", "三"), ("June", "五")]:
        served.add(f"{start} {filler}周{end}见", id="a")
    served.delete("a")
    page.goto("/record?id=a")
    expect(page.locator("del, ins")).to_have_text(["May", "June", "三", "五"])
    served.add("Written again.", id="a")
    page.once("dialog", lambda dialog: dialog.accept())
    button(page, "Erase for ever").click()
    expect(page.get_by_role("alert")).to_contain_text("nothing was deleted")
    expect(page.locator(".current .content")).to_have_text("Written again.")
