"""Importing in a real browser."""

import pytest
from playwright.sync_api import expect
from support.browsing import NOTES, button, drop, link
from support.serving import serving
from support.stores import wait_until

pytestmark = pytest.mark.slow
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
