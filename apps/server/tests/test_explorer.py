"""The explorer, in a real browser."""

import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tagwell_server.explorer.search import RECORDS_COUNTED

NOTES = Path(__file__).parents[3] / "examples" / "notes.jsonl"
CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PATIENCE_MS = 120_000
MARKUP = "<img src=x onerror=\"document.title='run'\"></textarea></title>{{ 7 * 7 }}"


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        missing = "no Chromium on the PATH: `apt-get install chromium`"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(missing)
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)


@pytest.fixture
def page(browser, server, namespace):
    """Signed in for the test's namespace. A script's error, or a breach of the policy, fails it."""
    with browser.new_context(base_url=server.url) as context:
        context.set_default_timeout(PATIENCE_MS)
        context.request.post("/sign-in", form={"token": server.token(namespace)}, max_redirects=0)
        page, errors = context.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda line: "Policy" in line.text and errors.append(line.text))
        yield page
    assert errors == []


def results(page):
    return page.locator("#results .record a.content")


def test_a_newcomer_signs_in_is_told_what_to_do_and_switches_namespace(page, server, served):
    served.add("Theirs.")
    page.context.clear_cookies()
    page.goto("/timeline?namespace=empty")
    page.get_by_label("Token").fill(server.token())
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Nothing is remembered here yet")
    expect(page.get_by_role("link", name="Import a file")).to_be_visible()

    page.get_by_title("Switch namespace").click()
    page.get_by_text(served.namespace, exact=True).click()
    expect(results(page)).to_have_text(["Theirs."])
    page.get_by_role("link", name="Timeline").click()
    expect(results(page)).to_have_text(["Theirs."])


def test_search_follows_the_keyboard_and_back_works(page, served):
    served.import_files(NOTES)
    page.goto("/")
    page.keyboard.press("/")
    page.keyboard.type("contracts")
    expect(page).to_have_url("/?q=contracts")
    expect(page.locator("mark")).to_have_text(["contracts", "contract"])
    page.get_by_text("Why it ranked").first.click()
    expect(page.locator(".why[open]")).to_contain_text("wordnet")

    page.get_by_role("complementary").get_by_role("link", name="Globex").click()
    expect(results(page)).to_contain_text(["The Globex pilot"])
    expect(results(page)).to_have_count(1)
    page.get_by_role("link", name="Context for an agent").click()
    expected = served.context("contracts", where=["org:Globex"]).text
    assert page.locator("pre.context").text_content() == expected

    page.go_back()
    page.go_back()
    expect(results(page)).to_have_count(2)
    for key in ("/", "ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page).to_have_url("/record?id=globex-pilot")
    page.go_back()
    page.go_back()
    expect(results(page)).to_have_count(10)
    expect(page.get_by_role("searchbox")).to_have_value("")

    page.get_by_text("Filters").click()
    page.get_by_label("Mentions the time").fill("whenever")
    expect(page.get_by_role("alert")).to_contain_text("cannot read 'whenever' as a time")


def test_counts_stop_at_the_latest_records_until_all_are_asked_for(page, served):
    served.add("Early.", properties=["age:old"])
    served.add_many([{"content": "Late.", "properties": ["age:new"]}] * RECORDS_COUNTED)
    page.goto("/")
    expect(page.locator(".facet li")).to_have_text(["new 2,000"])
    page.get_by_role("link", name="Count all").click()
    expect(page.locator(".facet li")).to_have_text(["new 2,000", "old 1"])


def test_the_timeline_zooms_by_either_time(page, served):
    served.import_files(NOTES)
    page.goto("/timeline")
    page.get_by_role("link", name="By time mentioned").click()
    for bar, records in [("2027: 4 records", 4), ("Mar 2027: 3 records", 3)]:
        page.get_by_role("link", name=bar, exact=True).click()
        expect(results(page)).to_have_count(records)
    page.get_by_role("link", name="Zoom out").click()
    expect(page.get_by_label("When")).to_have_value("2027")


def test_a_years_bar_adds_up_its_months(page, served):
    for date in ["1990-01-01", "1990-12-31", "1990-12-31", "1991-01-01", "2010-06-15"]:
        served.add("A note.", written_at=date)
    page.goto("/timeline")
    expect(page.locator(".bars title")).to_have_text(
        ["1990: 3 records", "1991: 1 record", "2010: 1 record"]
    )


def test_a_record_is_added_edited_restored_superseded_and_deleted(page, served):
    page.goto("/record/new")
    page.get_by_label("Content").fill("Ada lives in Paris.\nShe likes it.")
    page.get_by_label("Properties").fill("urgent")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("alert")).to_contain_text("not label:value")
    page.get_by_label("Properties").fill("speaker:Ada")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("complementary")).to_contain_text("Tags by wordnet")
    (entry,) = served.timeline()
    assert entry.record.content == "Ada lives in Paris.\nShe likes it."

    page.get_by_role("link", name="Edit").click()
    page.get_by_label("Content").fill("Ada lives in Rome.\nShe likes it.")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("del")).to_have_text("Paris")
    expect(page.locator("ins")).to_have_text("Rome")
    page.get_by_role("button", name="Restore version 1").click()
    expect(page.locator(".current")).to_contain_text("Paris")

    page.get_by_role("link", name="Supersede").click()
    page.get_by_label("Content").fill("Ada lives in Berlin.")
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".record", has_text="Paris")).to_contain_text("superseded")
    page.get_by_role("button", name="Delete").click()
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Erase for ever").click()
    expect(results(page)).to_contain_text(["Paris"])


def test_an_edit_keeps_what_was_not_touched_and_notices_another_writer(page, served):
    fields = {"properties": ["note:two\nlines"], "data": {"n": 1.0}, "expires_at": "2999"}
    served.add("\nWindows\r\nlines", id="a", thread="t", **fields)
    page.goto("/record/edit?id=a")
    page.get_by_label("Thread").fill("u")
    before = served.update("a", properties=["by:agent"]).to_json()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("alert")).to_contain_text("changed while you were editing")

    page.goto("/record/edit?id=a")
    page.get_by_label("Thread").fill("u")
    page.get_by_role("button", name="Save").click()
    expect(page).to_have_url("/record?id=a")
    assert served.get("a").to_json() == before | {"thread": "u", "version": 3}


def test_the_graph_is_walked_from_cue_to_tag_to_record(page, served):
    served.add("Ada joined Acme.", id="job")
    served.add("Acme opened an office in Leeds.", id="office")
    page.goto("/graph")
    page.get_by_role("link", name="Ada", exact=True).click()
    drawing = page.locator(".graph")
    drawing.get_by_role("link", name="Acme", exact=True).click()
    drawing.locator(".tag-node", has_text="open").click()
    drawing.get_by_role("link", name="Acme opened an office in Leeds.").click()
    expect(page).to_have_url("/record?id=office")


def test_a_dropped_file_is_imported_with_a_report_and_exported(page):
    page.goto("/import")
    files = page.evaluate_handle(
        """text => {
            const files = new DataTransfer();
            files.items.add(new File([text], "notes.jsonl"));
            return files;
        }""",
        NOTES.read_text("utf-8") + '{"content": ""}\n',
    )
    page.dispatch_event("main", "drop", {"dataTransfer": files})
    expect(page.locator(".report .figures > div")).to_have_text(["Added10", "Refused1"])
    expect(page.locator(".report")).to_contain_text("notes.jsonl, line 11")
    expect(page.locator(".step").first).to_be_hidden()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the archive").click()
    assert "Invoice 88412" in download.value.path().read_text("utf-8")


def test_on_a_dark_phone_every_page_fits_and_text_stays_text(page, served):
    text, long = f"Acme wrote {MARKUP} on 1 March 2027", "x" * 300
    served.add(text, id="a", properties=[f"speaker:{MARKUP}", f"{long}:{long}"], thread=MARKUP)
    served.update("a", f"{text} {long}", data=MARKUP)
    page.set_viewport_size({"width": 360, "height": 740})
    page.emulate_media(color_scheme="dark")
    showing = ["/", "/?q=acme", "/?q=acme&show=context", "/timeline", "/graph?cue=Acme"]
    showing += ["/record?id=a", "/record/edit?id=a"]
    for path in [*showing, "/import", "/status", "/namespaces"]:
        reply = page.goto(path)
        assert "default-src 'none'" in reply.headers["content-security-policy"]
        assert ("<img src=x" in page.locator("main").text_content()) == (path in showing), path
        assert page.locator("main img").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
    expect(page.locator("body")).to_have_css("background-color", "rgb(17, 20, 22)")
