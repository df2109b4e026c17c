"""Two ways to use the explorer: Chromium, and plain requests."""

import os
import shutil
from contextlib import ExitStack
from urllib.parse import quote

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect, sync_playwright

CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PATIENCE_MS = 120_000


@pytest.fixture(scope="module")
def browser():
    """One for each file: while Playwright is open, `asyncio.run` fails in any other test."""
    if not (chromium := shutil.which("chromium")):
        missing = "no Chromium on the PATH: `apt-get install chromium`"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(missing)
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)


@pytest.fixture
def open_page(browser):
    """Opens a signed-in page. A script's error, or a breach of the policy, fails the test."""
    errors = []

    def open_page(server, namespace, timezone_id="UTC", **options):
        context = browser.new_context(base_url=server.url, timezone_id=timezone_id, **options)
        contexts.enter_context(context)
        context.set_default_timeout(PATIENCE_MS)
        context.request.post("/sign-in", form={"token": server.token(namespace)}, max_redirects=0)
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda line: "Policy" in line.text and errors.append(line.text))
        return page

    with ExitStack() as contexts:
        yield open_page
    assert errors == []


@pytest.fixture
def page(open_page, server, namespace):
    return open_page(server, namespace)


class Visitor:
    """Reads pages and sends their forms, as a browser without JavaScript does."""

    def __init__(self, client):
        self.client = client

    def in_zone(self, name):
        self.client.cookies["tagwell-zone"] = quote(name, safe="")

    def get(self, url, **parameters):
        return Page(self.client.get(url, params=parameters or None, follow_redirects=True))

    def post(self, url, data=None, files=None):
        return Page(self.client.post(url, data=data, files=files, follow_redirects=True))

    def follow(self, page, text):
        return self.get(page.named("a", text)["href"])

    def press(self, page, text, **typed):
        button = page.named("button", text)
        form = button.find_parent("form")
        data = {each["name"]: _value(each) for each in form.select("input, textarea, select")}
        data |= {button["name"]: button["value"]} if button.has_attr("name") else {}
        data = {name: value for name, value in (data | typed).items() if value is not None}
        action = button.get("formaction") or form.get("action") or str(page.reply.url)
        if (button.get("formmethod") or form.get("method")) != "post":
            return self.get(action.partition("?")[0], **data)
        return self.post(action, {name: _with_crlf(value) for name, value in data.items()})


class Page:
    def __init__(self, reply):
        self.reply, self.status = reply, reply.status_code
        self.select = BeautifulSoup(reply.text, "lxml").select

    def texts(self, selector):
        return [_text(each) for each in self.select(selector)]

    def text(self, selector="main"):
        return " ".join(self.texts(selector))

    def named(self, element, text):
        found = self.select(element)
        return next(each for each in found if text in each.get("aria-label", _text(each)))

    def value(self, name):
        return _value(self.select(f'[name="{name}"]')[0])

    @property
    def records(self):
        return self.texts("#results .record .content")


def _text(element):
    return " ".join(element.text.split())


def _value(control):
    if control.name == "textarea":
        return control.text.removeprefix("\n")
    if control.name == "select":
        return (control.select("[selected]") or control.select("option"))[0]["value"]
    is_unticked = control.get("type") == "checkbox" and not control.has_attr("checked")
    return None if is_unticked else control.get("value", "")


def _with_crlf(text):
    return text.replace("\r\n", "\n").replace("\n", "\r\n")


@pytest.fixture
def visit_as(server):
    return lambda token: Visitor(server.client(token))


@pytest.fixture
def visitor(visit_as, server, namespace):
    return visit_as(server.token(namespace))
