"""The explorer in a real browser: its scripts, its layout, and a walk through each page."""

import re
from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import expect
from support.browsing import NOTES, button, drop, link, results
from support.serving import serving

pytestmark = pytest.mark.slow

MARKUP = "<img src=x onerror=\"document.title='run'\"></textarea></title>{{ 7 * 7 }}"
PHONE = {"width": 360, "height": 740}


def expect_parameter(page, name, value):
    page.wait_for_url(lambda url: dict(parse_qsl(urlsplit(url).query)).get(name) == value)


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
