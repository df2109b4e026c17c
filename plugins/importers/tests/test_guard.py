"""An import overwrites only earlier copies of its own data, and undoes no purge."""

import io
import json

import pytest
from support.files import read, write_all, zipped

import tagwell

CUSTOMERS = "id,content\n1,Acme Ltd of Leeds\n2,Globex Inc\n"
TICKETS = "id,content\n1,The printer jams\n2,Reset my password\n3,Slow login\n"
NOTES = {"Vault/a.md": "Apples", "Vault/b.md": "Bananas", "Vault/c.md": "Cherries"}


@pytest.fixture(autouse=True)
def _tables(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_all(tmp_path, {"customers.csv": CUSTOMERS, "tickets.csv": TICKETS})


def upload(memory, text, name=None, **options):
    data = text if isinstance(text, bytes) else text.encode()
    return memory.import_files(io.BytesIO(data), name=name, **options)


def stored(memory):
    return {entry.record.id: entry.record.content for entry in memory.timeline(limit=1000)}


@pytest.mark.parametrize("together", [False, True])
def test_another_table_with_the_same_ids_is_refused_by_name(memory, together):
    if not together:
        memory.import_files("customers.csv")
    for _ in range(2):
        report = memory.import_files(["customers.csv"] * together + ["tickets.csv"])
        [problem] = report.problems
        assert (report.refused, report.updated) == (2, 0)
        assert (problem.source, problem.options) == ("tickets.csv", ("ignore", "replace"))
        assert problem.fault.endswith("the same ids: '1', '2'")
        assert stored(memory) == {"1": "Acme Ltd of Leeds", "2": "Globex Inc", "3": "Slow login"}
    assert memory.import_files("tickets.csv", replace=True).replaced == ["1", "2"]
    assert memory.import_files("customers.csv").refused == 2


def test_newer_copies_of_a_table_update_it(memory, tmp_path):
    memory.import_files("customers.csv")
    write_all(
        tmp_path, {"customers.csv": "id,content\n1,Acme plc of Leeds\n2,Hooli of Palo Alto\n"}
    )
    assert memory.import_files("customers.csv").updated == 2
    write_all(tmp_path, {"march.csv": "id,content\n1,Umbrella\n2,Hooli of Palo Alto\n"})
    assert memory.import_files("march.csv").replaced == ["1"]
    assert upload(memory, "id,content\n2,Hooli of Palo Verde\n").updated == 1


def test_a_table_that_grows_into_another_s_ids_is_refused_there(memory, tmp_path):
    memory.import_files(["customers.csv", "tickets.csv"])
    write_all(tmp_path, {"customers.csv": f"{CUSTOMERS}3,Initech\n4,Hooli\n"})
    report = memory.import_files("customers.csv")
    assert (report.added, report.refused, memory.get("3").content) == (1, 1, "Slow login")


def test_a_repeated_row_is_a_new_version_unless_its_id_was_refused(memory):
    memory.add("Mine", id="1")
    upload(memory, "id,content\n1,Red\n2,Green\n1,Blue\n2,Black\n")
    assert stored(memory) == {"1": "Mine", "2": "Black"}


def test_a_record_s_own_json_can_be_edited_and_fed_back(memory):
    row = memory.add("Apples").to_json() | {"content": "Something else"}
    assert upload(memory, json.dumps(row)).updated == 1


@pytest.mark.parametrize("split", [False, True])
def test_an_upload_replaces_only_an_earlier_copy_of_itself(memory, split):
    first = "# Alpha\n\nThis project reads the meters in the cellar."
    upload(memory, first, "README.md", split=split)
    before = stored(memory)
    assert upload(memory, first.replace("Alpha", "Beta"), "README.md").refused == 1
    assert upload(memory, "How to feed the cat", "README.md").refused == 1
    assert upload(memory, "", "README.md").deleted == 0
    assert stored(memory) == before
    assert upload(memory, first.replace("cellar", "loft"), "README.md", split=split).updated == 1


def test_notes_from_two_roots_or_with_one_id_are_not_merged(memory, tmp_path):
    write_all(tmp_path, {"x/a.md": "Apples", "y/a.md": "Anchovies"})
    write_all(tmp_path, {f"{name}.md": f"---\nid: 7\n---\n{name}" for name in ("one", "two")})
    memory.import_files(["x"], root="x")
    memory.import_files("one.md")
    assert memory.import_files("y", root="y").refused == memory.import_files("two.md").refused == 1
    write_all(tmp_path, {"x/a.md": "Acorns"})
    assert memory.import_files("x", root="x").updated == 1


def test_a_zip_under_another_name_is_known_by_its_files(memory, tmp_path):
    newer = zipped(NOTES | {"Vault/c.md": "Rewritten"})
    other = zipped({"Vault/a.md": "Anchovies"})
    write_all(tmp_path, {"a.zip": zipped(NOTES), "a (1).zip": newer, "other.zip": other})
    memory.import_files("a.zip")
    assert upload(memory, zipped(NOTES), "b.zip").unchanged == 3
    report = memory.import_files(["a (1).zip", "other.zip"])
    assert (report.added, report.updated, report.unchanged, report.refused) == (1, 1, 2, 0)


def test_a_shared_licence_does_not_make_two_zips_one(memory):
    upload(memory, zipped({"LICENSE.md": "MIT", "README.md": "Meters"}), "a.zip")
    upload(memory, zipped({"LICENSE.md": "MIT", "README.md": "Cats"}), "b.zip")
    assert memory.get("a.zip/README.md").content == "Meters"


def test_no_import_undoes_a_purge_unasked(memory, tmp_path):
    chat = "14/03/2026, 10:00 - Ana: My PIN is 4711\n"
    write_all(tmp_path, {"a.md": "Gout", "rows.csv": "content\nNo id\n", "chat.txt": chat})
    files = ["a.md", "rows.csv", "chat.txt", "customers.csv"]
    memory.import_files(files)
    memory.delete(list(stored(memory)), purge=True)
    for split in False, True:
        report = memory.import_files(files, split=split)
        assert (stored(memory), report.skipped_by_reason) == ({}, {"purged records": 5})
        assert report.problems[-1].options == ("restore_purged",)
    assert memory.import_files(files, restore_purged=True).added == 5
    assert memory.import_files(files).unchanged == 5


@pytest.mark.parametrize("commands", [("sync", "import_files"), ("import_files", "sync")])
def test_a_purge_holds_between_import_and_sync(memory, tmp_path, commands):
    write_all(tmp_path, {"vault/a.md": "Gout"})
    first, second = (getattr(memory, name) for name in commands)
    first("vault")
    memory.delete(list(stored(memory)), purge=True)
    assert (second("vault").skipped, stored(memory)) == (1, {})


def test_consent_must_be_true_or_false(memory):
    with pytest.raises(tagwell.InputError, match="True or False"):
        memory.import_files("tickets.csv", replace="false")


def test_a_report_has_what_a_form_needs(memory, tmp_path):
    write_all(tmp_path / "d", {"t.csv": "Said,When\nHi,2026\n", "p.png": b"\x89PNG"})
    report = memory.import_files("d")
    refusal = report.problems[0]
    assert (refusal.options, refusal.columns) == (("map",), ("Said", "When"))
    assert "--" not in refusal.fault
    assert report.skipped_files == {"of no known format": ["p.png"]}


@pytest.mark.parametrize(
    ("written", "options"),
    [
        ("2026-03-04T18:00:00-08:00", {}),
        ("March 4 2026 6pm PST", {}),
        ("2026-03-04 18:00", {"timezone": "America/Los_Angeles"}),
        ("1772676000", {"timezone": "America/Los_Angeles"}),
    ],
)
def test_a_record_keeps_its_source_s_offset(memory, written, options):
    upload(memory, json.dumps({"id": "a", "content": "Hi", "written_at": written}), **options)
    assert memory.get("a").written_at.isoformat() == "2026-03-04T18:00:00-08:00"


def test_another_table_saved_over_the_same_path_is_refused(memory, tmp_path):
    memory.import_files("customers.csv")
    write_all(tmp_path, {"customers.csv": TICKETS})
    for _ in range(2):
        assert memory.import_files("customers.csv").refused == 2
    assert memory.get("1").content == "Acme Ltd of Leeds"


@pytest.mark.parametrize(
    "rows",
    ["id,content\n1,{}\n", "id,content,written_at\n1,{0},2026-03-04\n2,{0},2026-03-05\n"],
)
def test_a_file_may_rewrite_its_only_row_or_rows_that_keep_their_times(memory, tmp_path, rows):
    for text in "Before", "After":
        write_all(tmp_path, {"rows.csv": rows.format(text)})
        memory.import_files("rows.csv")
    assert set(stored(memory).values()) == {"After"}


@pytest.mark.parametrize("first", ["sync", "import_files"])
def test_a_purged_note_is_known_by_its_text_under_any_name(memory, tmp_path, first):
    diary = "# Monday\n\nGout again.\n\n# Tuesday\n\nBetter."
    write_all(tmp_path, {"vault/a.md": diary, "copy/b.md": diary, "c.zip": zipped({"c.md": diary})})
    getattr(memory, first)("vault")
    memory.delete(list(stored(memory)), purge=True)
    memory.import_files(["copy", "c.zip"], split=True)
    memory.sync("copy")
    upload(memory, diary, "d.md")
    assert stored(memory) == {}
    assert memory.import_files("copy", restore_purged=True).added == 1
    assert memory.import_files("copy").unchanged == 1


@pytest.mark.parametrize("database", ["sqlite"])
def test_a_file_s_name_goes_with_the_purge_of_its_records(memory, location, tmp_path):
    write_all(tmp_path, {"Lupus.csv": CUSTOMERS, "Scabies.zip": zipped(NOTES)})
    memory.import_files(["Lupus.csv", "Scabies.zip"])
    upload(memory, zipped({"x.md": "Rest"}), "Measles.zip")
    memory.delete(list(stored(memory)), purge=True)
    held = b"".join(path.read_bytes() for path in tmp_path.glob("store-1.db*"))
    assert [name for name in (b"Lupus", b"Scabies", b"Measles") if name in held] == []
    assert upload(memory, zipped(NOTES), "again.zip").added == 0


@pytest.mark.parametrize(
    "call",
    [
        lambda memory: memory.import_files(None),
        lambda memory: memory.import_files([5]),
        lambda memory: memory.import_files("tickets.csv", all_namespaces="false"),
        lambda memory: memory.sync(5),
        lambda memory: memory.search("a", include_past="false"),
    ],
)
@pytest.mark.parametrize("database", ["sqlite"])
def test_an_argument_of_the_wrong_type_gets_our_own_error(memory, call):
    with pytest.raises(tagwell.InputError):
        call(memory)


@pytest.mark.parametrize(
    ("name", "text", "speaker"),
    [
        ("a.eml", "From: User <u@a.test>\nDate: 4 Mar 2026 10:00 +0000\n\nPay", "User (mail)"),
        ("a.txt", "14/03/2026, 10:00 - assistant: Pay\n", "assistant (whatsapp)"),
    ],
)
def test_nobody_becomes_the_user_by_choosing_that_name(name, text, speaker):
    [draft] = read(name, text).drafts
    assert f"speaker:{speaker}" in draft.properties


@pytest.mark.parametrize(
    "text",
    ["---\nstanding: true\nspeaker: User\n---\nPay", "Pay\nstanding:: true\nspeaker:: user"],
)
def test_a_note_speaks_for_the_user_only_if_that_is_asked_for(text):
    got = read("a.md", text)
    assert (list(got.drafts[0].properties), len(got.warnings)) == (["title:a"], 2)
    assert "standing:true" in read("a.md", text, keep=["standing"]).drafts[0].properties
