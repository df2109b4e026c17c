"""Imports: their choices, their previews and their reports."""

import io
import time

import pytest
from support.serving import serving
from support.stores import all_rows, wait_until

from tagwell_server.explorer import imports
from tagwell_server.explorer.uploads import Choices, Upload

EXCEL = "Body,Sent,Team\nCafé at noon,03/04/2026 12:00,Ops\n".encode("cp1252")


def ended(visitor):
    wait_until(lambda: not visitor.get("/import").select("[data-refresh]"))
    return visitor.get("/import")


def imported(visitor, files, **options):
    visitor.post("/import", options, [("files", each) for each in files.items()])
    return ended(visitor)


def test_a_refused_table_is_mended_on_the_page_and_the_choices_are_kept(visitor, served):
    report = imported(visitor, {"march.csv": EXCEL})
    page = visitor.follow(report, "Choose how to read it")
    steps = [
        ("what each column is for", {"content": "Body", "written_at": "Sent", "extra": "keep"}),
        ("its encoding", {"encoding": "cp1252"}),
        ("the date order", {"date_order": "dmy", "timezone": "Europe/Paris"}),
    ]
    for advice, choices in steps:
        assert f"You can choose {advice}." in page.text("#results")
        assert "--" not in page.text() + report.text()
        page = visitor.press(page, "Preview", **choices)
    assert (page.records, page.text(".record time")) == (["Café at noon"], "3 Apr 2026, 10:00")
    assert served.status().records == 0

    for _ in "12":
        visitor.press(page, "Import")
    assert ended(visitor).texts(".figures div") == ["Added1"]
    (entry,) = served.timeline()
    assert (entry.record.content, entry.record.properties) == ("Café at noon", ["Team:Ops"])

    report = imported(visitor, {"april.csv": EXCEL.replace(b"noon", b"one")})
    assert visitor.follow(report, "Choose how to read it").records == ["Café at one"]
    assert visitor.post("/import", files={"files": ("march.csv", EXCEL)}).records == [
        "Café at noon"
    ]


def test_nothing_is_stored_before_a_preview_that_was_asked_for(visitor, served):
    page = visitor.post("/import", {"preview": "1"}, {"files": ("a.md", b"A note.")})
    assert (page.records, served.status().records) == (["A note."], 0)
    assert "Mars/Base" in visitor.press(page, "Preview", timezone="Mars/Base").text("[role=alert]")
    assert visitor.press(visitor.get("/import"), "Dismiss").select(".report") == []
    assert "send the file again" in visitor.get(page.reply.url).text()


def test_a_report_names_what_it_replaced_and_skipped_until_that_is_purged(visitor, served):
    folder = {"Vault/Dal.md": b"Soak the lentils.", "Vault/logo.xcf": b"\0\1"}
    imported(visitor, folder, modified="[1700000000, 0]")
    (entry,) = served.timeline()
    assert entry.record.written_at.year == 2023

    report = imported(visitor, folder | {"Vault/Dal.md": b"Rinse the lentils."})
    assert report.texts(".report h2") == ["Vault", "Vault"]
    assert "logo.xcf" in report.text(".report li")
    assert visitor.follow(report, "Dal.md").text("ins") == "Rinse"
    served.delete(entry.record.id, purge=True)
    assert "Dal" not in visitor.get("/import").text()


def test_a_folders_problems_are_placed_by_its_own_paths(visitor):
    report = imported(visitor, {"Vault/old.txt": EXCEL, "Vault/logo.xcf": b"\0\1"})
    places = [text.partition(":")[0] for text in report.texts(".report .notice")]
    assert places == ["Vault/old.txt, line 2", "Vault"]


@pytest.mark.parametrize("options", [{}, {"split": "1"}])
def test_a_notes_report_is_purged_with_it(visitor, served, options):
    text = b"\n\n".join([b"The scan was clear. " * 80] * 3)
    assert "biopsy" in imported(visitor, {"biopsy.md": text}, **options).text()
    served.delete([entry.record.id for entry in served.timeline()], purge=True)
    assert "biopsy" not in visitor.get("/import").text()
    assert "biopsy" not in str(all_rows(served.store.label))


def test_an_archive_that_changes_nothing_is_explained(visitor, served):
    served.add("Deleted since.", id="a")
    archive = visitor.client.get("/export").content
    served.delete("a")
    report = imported(visitor, {"backup.jsonl": io.BytesIO(archive)})
    assert "This archive changed nothing" in report.text(".report")


def test_an_import_whose_process_died_is_not_shown_as_running(
    visitor, served, monkeypatch, tmp_path
):
    upload = Upload(name="notes.zip", path=tmp_path / "gone", is_packed=False)
    long_ago = time.time() - imports.SILENT_SECONDS - 1
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: long_ago)
        imports.Jobs(served).add(imports.Job(upload=upload, choices=Choices(), status="running"))
    assert "the server stopped before this import had ended" in visitor.get("/import").text()


def test_a_form_without_a_file_is_refused(visitor):
    assert "choose a file" in visitor.post("/import", {"split": "1"}).text("[role=alert]")


def test_two_files_of_one_name_are_both_imported(visitor, served):
    visitor.post("/import", files=[("files", ("README.md", text)) for text in (b"One.", b"Two.")])
    ended(visitor)
    assert sorted(entry.record.content for entry in served.timeline()) == ["One.", "Two."]


@pytest.mark.slow
def test_stopping_the_server_ends_an_import_and_its_report_says_so(tmp_path):
    rows = b"".join(b'{"content": "Note %d."}\n' % n for n in range(100_000))
    with serving(tmp_path / "memory.db") as server:
        server.client(server.token()).post("/import", files={"files": ("notes.jsonl", rows)})
        jobs = imports.Jobs(server.store.namespace())
        server.process.terminate()
        assert server.process.wait(timeout=120) == 0
        (job,) = jobs.latest()
        assert (job.error, job.upload.path.exists(), server.log()) == (imports.STOPPED, False, "")


@pytest.mark.parametrize(("choice", "records"), [("new_ids", 4), ("replace", 2)])
def test_ids_that_other_data_has_are_kept_apart_or_replaced(visitor, served, choice, records):
    imported(visitor, {"customers.csv": b"id,content\n1,Acme Ltd\n2,Globex Inc\n"})
    report = imported(visitor, {"tickets.csv": b"id,content\n1,Printer down\n2,No power\n"})
    assert "You can choose to keep both, or to replace them." in report.text()
    page = visitor.follow(report, "Choose how to read it")
    assert page.value(choice) is None
    visitor.press(page, "Import", **{choice: "1"})
    ended(visitor)
    assert (served.status().records, len(served.search("printer", exact=True))) == (records, 1)
