"""The explorer in a real browser: its scripts, its layout, and a walk through each page."""

import re
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import expect
from support.serving import serving
from support.stores import wait_until

pytestmark = pytest.mark.slow

NOTES = Path(__file__).parents[4] / "examples" / "notes.jsonl"
MARKUP = "<img src=x onerror=\"document.title='run'\"></textarea></title>{{ 7 * 7 }}"
PHONE = {"width": 360, "height": 740}
# A record that names a file is tagged only once that file has gone.
WAITING = """
import pathlib, time
import tagwell

class Waiting(tagwell.Plugin):
    @tagwell.hookimpl
    def extract(self, record):
        while pathlib.Path(record.content).exists():
            time.sleep(0.02)
        return []
"""


def results(page):
    return page.locator("#results .record a.content")


def button(page, name):
    return page.get_by_role("button", name=name)


def link(page, name):
    return page.get_by_role("link", name=name, exact=True)


def expect_parameter(page, name, value):
    page.wait_for_url(lambda url: dict(parse_qsl(urlsplit(url).query)).get(name) == value)


def drop(page, *paths):
    """As from a file manager, which is the only way to drop a folder."""
    session = page.context.new_cdp_session(page)
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": step, "x": 600, "y": 300, "data": data})


def test_a_newcomer_signs_in_is_told_what_to_do_and_switches_namespace(page, server, served):
    served.add("Theirs.")
    page.context.clear_cookies()
    page.goto("/timeline?namespace=empty")
    expect(page.locator("main")).to_contain_text("--all-namespaces")
    page.get_by_label("Token").fill(server.token())
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Nothing is remembered here yet")

    page.get_by_title("Switch namespace").click()
    page.get_by_role("searchbox").fill(f"{served.namespace} ")
    expect_parameter(page, "q", f"{served.namespace} ")
    page.get_by_text(served.namespace, exact=True).click()
    expect(results(page)).to_have_text(["Theirs."])
    link(page, "Timeline").click()
    expect(results(page)).to_have_text(["Theirs."])


def test_search_follows_the_keyboard_and_back_works(page, served):
    served.import_files(NOTES)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto("/")
    page.keyboard.press("/")
    page.keyboard.type("contracts")
    expect_parameter(page, "q", "contracts")
    expect(page.get_by_role("status")).to_contain_text("2 matching records")
    page.get_by_text("Why it ranked").first.click()
    expect(page.locator(".why[open]")).to_contain_text("wordnet")

    page.get_by_role("complementary").get_by_role("link", name="Globex").click()
    expect(results(page)).to_have_text([re.compile("The Globex pilot")])
    link(page, "Context for an agent").click()
    button(page, "Copy").click()
    expect(button(page, "Copied")).to_be_visible()
    expected = served.context("contracts", where=["org:Globex"], timezone="UTC").text
    assert page.evaluate("navigator.clipboard.readText()") == expected

    page.go_back()
    page.go_back()
    expect(page.get_by_role("status")).to_contain_text("2 matching records")
    for key in ("/", "ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect_parameter(page, "id", "globex-pilot")
    page.go_back()
    page.go_back()
    expect(results(page)).to_have_count(10)
    expect(page.get_by_role("searchbox")).to_have_value("")

    page.get_by_text("Filters").click()
    page.get_by_label("Mentions the time").fill("whenever")
    expect(page.get_by_role("alert")).to_contain_text("cannot read 'whenever' as a time")


def test_hits_never_stand_under_another_query(page, served):
    served.add_many(["A quokka.", "A wombat."])
    page.goto("/?q=quokka")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.wait_for_url("**#main")
    for failure, cause in [
        (lambda route: route.abort(), "cannot be reached"),
        (lambda route: route.fulfill(status=502, body="Bad gateway"), "status 502"),
    ]:
        page.route("**/*q=wombat", failure, times=1)
        page.get_by_role("searchbox").fill("wombat")
        expect(page.get_by_role("alert")).to_contain_text(cause)
        expect(results(page)).to_have_count(0)
        button(page, "Try again").click()
        expect(results(page)).to_have_text(["A wombat."])
    page.go_back()
    expect(results(page)).to_have_text(["A quokka."])
    expect(page.get_by_role("searchbox")).to_have_value("quokka")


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


def test_the_timeline_zooms_in_the_browsers_zone(open_page, server, served):
    served.import_files(NOTES)
    served.add("New Year's Eve.", written_at="2031-01-01T03:00Z")
    page = open_page(server, served.namespace, "America/New_York")
    page.goto("/timeline")
    expect(page.locator(".record time").first).to_have_text("31 Dec 2030, 22:00")
    link(page, "By time mentioned").click()
    page.get_by_label("When").fill("2027")
    bar = page.get_by_role("link", name="Mar 2027: ")
    records = int(bar.text_content().split()[2])
    bar.click()
    expect(page.get_by_label("When")).to_have_value("2027-03")
    expect(results(page)).to_have_count(records)
    link(page, "Zoom out").click()
    expect(page.get_by_label("When")).to_have_value("2027")


def test_the_graph_is_walked_from_a_speaker_to_a_record(page, served):
    served.add("I joined Acme.", id="job", properties=["speaker:Ben Carter"])
    served.add("Acme opened an office in Leeds.", id="office")
    page.goto("/graph")
    link(page, "Ben Carter").click()
    drawing = page.locator(".graph")
    link(drawing, "Acme").click()
    drawing.locator(".tag-node", has_text="open").click()
    link(drawing, "Acme opened an office in Leeds.").click()
    expect_parameter(page, "id", "office")


def test_a_line_of_the_brief_is_switched_off_and_on(page, served):
    served.add("I am allergic to shellfish.", properties=["speaker:user"])
    page.goto("/brief")
    for is_on in (False, True):
        page.get_by_role("switch").click()
        expect(page.get_by_role("switch")).to_be_checked(checked=is_on)
        assert ("shellfish" in served.brief().text) == is_on


def test_a_file_and_a_folder_are_imported_from_wherever_they_are_dropped(page, served, tmp_path):
    page.goto("/")
    drop(page, NOTES)
    expect(page.locator(".report .figures > div")).to_have_text(["Added10"])
    for path in ("Vault/Recipes/Dal.md", "Vault/Ideas.md", "Vault/.git/notes.md"):
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(f"The text of {path}.")
    drop(page, tmp_path / "Vault")
    expect(page.locator(".report .figures > div")).to_have_text(["Added2", "Added10"])
    assert served.existing(["Vault/Recipes/Dal.md"])
    with page.expect_download() as download:
        link(page, "Download the archive").click()
    assert "Invoice 88412" in download.value.path().read_text("utf-8")


def test_the_preview_follows_each_choice(page, served, tmp_path):
    (tmp_path / "excel.csv").write_bytes("Body,Sent\nCafé,03/04/2026\n".encode("cp1252"))
    page.goto("/import")
    page.locator(".drop input").set_input_files(tmp_path / "excel.csv")
    link(page, "Choose how to read it").click()
    page.get_by_label("Encoding").select_option("cp1252")
    for label, column in [("Column with the text", "Body"), ("Column with the time", "Sent")]:
        page.get_by_label(label).select_option(column)
    for order, day in [("mdy", "4 Mar 2026"), ("dmy", "3 Apr 2026")]:
        page.get_by_label("Date order").select_option(order)
        expect(page.locator(".record")).to_have_text(f"{day} Café")
    button(page, "Import").click()
    expect(page.locator(".report .figures > div")).to_have_text(["Added1"])


def test_an_import_shows_its_progress_and_goes_on_by_itself(open_page, distributions, tmp_path):
    distributions.install("waiting", WAITING)
    (profile := tmp_path / "profile.yaml").write_text("plugins: [wordnet, waiting]")
    (marker := tmp_path / "marker").touch()
    (upload := tmp_path / "slow.txt").write_text(str(marker))
    with serving(tmp_path / "memory.db", "--profile", profile) as server:
        page = open_page(server, "default")
        page.goto("/import")
        (skipped := tmp_path / "Pictures").mkdir()
        (skipped / "logo.xcf").write_bytes(b"\0\1")
        drop(page, skipped)
        expect(page.locator(".report summary")).to_be_visible()
        drop(page, upload)
        expect(page.locator(".report progress")).to_be_visible()
        page.locator(".report summary").click()
        page.locator("#results").element_handle().wait_for_element_state("hidden")
        assert page.locator(".report li").is_visible()
        expect(page.locator(".report").first).to_contain_text("1 record so far")
        page.close()
        marker.unlink()
        wait_until(lambda: server.store.namespace().status().records == 1)
        page = open_page(server, "default")
        page.goto("/import")
        expect(page.locator(".report .figures > div").first).to_have_text("Added1")


@pytest.mark.parametrize(("database", "profile"), [("postgres", "agent"), ("sqlite", "semantic")])
def test_the_main_flows_on_another_store_and_profile(open_page, location, profile):
    with serving(location, "--profile", profile) as server:
        page = open_page(server, "default")
        page.goto("/")
        drop(page, NOTES)
        expect(page.locator(".report .figures > div")).to_have_text(["Added10"])
        link(page, "Add a record").click()
        page.get_by_label("Content").fill("My car would not start on 3 March 2027. It cost $900.")
        button(page, "Save").click()
        expect(page.locator("mark.found")).to_have_text("$900")
        link(page, "Edit").click()
        page.get_by_label("Content").fill("My car would not start on 3 March 2029. It cost $950.")
        button(page, "Save").click()
        expect(page.locator("ins")).to_have_text(["2029", "950"])

        assert server.store.namespace().retag().left == 0
        page.goto("/?q=vehicle+trouble" if profile == "semantic" else "/?q=cars")
        expect(results(page).first).to_contain_text("My car")
        page.get_by_text("Why it ranked").first.click()
        plugin = "embed" if profile == "semantic" else "wordnet"
        expect(page.locator(".why[open]")).to_contain_text(plugin)
        page.goto("/timeline?by=mentioned")
        page.get_by_role("link", name="2029: 1 record").click()
        results(page).click()
        button(page, "Delete").click()
        link(page, "deleted records").click()
        results(page).click()
        button(page, "Restore version 1").click()
        expect(page.locator(".current")).to_contain_text("2027")
        assert "ERROR" not in server.log()


def test_on_a_phone_a_speaker_is_chosen_above_the_hits(open_page, server, served):
    for n in range(9):
        served.add(f"Hello {n}\nשלום!", properties=[f"speaker:Guest {n}"])
    page = open_page(server, served.namespace, viewport=PHONE)
    page.goto("/")
    narrowing = page.get_by_text("Narrow by speaker")
    assert narrowing.bounding_box()["y"] < results(page).first.bounding_box()["y"]
    narrowing.click()
    link(page, "Show all 9").click()
    page.get_by_role("link", name="Guest 8 1").click()
    expect(results(page)).to_have_count(1)
    english, hebrew = results(page).evaluate(
        """text => [0, 8].map(start => {
            const letter = new Range();
            letter.setStart(text.firstChild, start);
            letter.setEnd(text.firstChild, start + 1);
            return letter.getBoundingClientRect().x;
        })"""
    )
    assert english < PHONE["width"] / 2 < hebrew


def test_on_a_dark_phone_every_page_fits_and_text_stays_text(open_page, server, served):
    text, long = f"Acme wrote {MARKUP} for $5 on 1 March 2027", "x" * 300
    properties = [f"speaker:{MARKUP}", f"{long}:{long}", "standing:true"]
    served.add(text, id="a", properties=properties, thread=MARKUP)
    served.update("a", f"{text} {long}", data=MARKUP)
    served.delete(served.add(text).id)
    page = open_page(server, served.namespace, viewport=PHONE, color_scheme="dark")
    page.goto("/import")
    page.get_by_label("Preview first").check()
    table = f"{long},<img src=x>\n1,2\n".encode()
    upload = {"name": "<img src=x>.csv", "mimeType": "text/csv", "buffer": table}
    page.locator(".drop input").set_input_files(upload)
    page.wait_for_url("**/choices/*")
    showing = [page.url, "/", "/?q=acme", "/?q=acme&show=context", "/timeline", "/graph?cue=Acme"]
    page.goto("/record?id=a")
    showing += [link(page, "Read in full").first.get_attribute("href"), page.url]
    showing += ["/record/edit?id=a", "/brief?max_tokens=5000", "/deleted", "/import"]
    for path in [*showing, "/status", "/namespaces"]:
        reply = page.goto(path)
        assert "default-src 'none'" in reply.headers["content-security-policy"]
        assert ("<img src=x" in page.locator("main").text_content()) == (path in showing), path
        assert page.locator("main img").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], path
    expect(page.locator("body")).to_have_css("background-color", "rgb(17, 20, 22)")
