"""The API's routes, on a real server."""

import json
import re
from pathlib import Path
from urllib.parse import quote

import pytest
from support.agents import connected_over_http

from tagwell_server.http import limits

NOTES = Path(__file__).parents[3] / "examples" / "notes.jsonl"


def ids(reply):
    assert reply.is_success, reply.text
    return [result["id"] for result in reply.json()["results"]]


@pytest.mark.parametrize("key", ["plain", "notes/a b.md#2", "a/history", "50%2F", "ü?&+"])
def test_a_record_is_added_read_changed_and_deleted(api, served, key):
    path = f"/records/{quote(key, safe='')}"
    fields = {"properties": {"org": "Acme", "tier": [1, 2]}, "data": {"n": [2**70, None]}}
    added = api.post("/records", json={"id": key, "content": "Acme renews.", **fields})
    assert added.status_code == 201
    assert added.json() == api.get(path).json() == served.get(key).to_json()
    assert api.post("/records", json=added.json()).json() == added.json()
    assert added.json()["properties"] == ["org:Acme", "tier:1", "tier:2"]
    assert "renew" in [tag.get("term") for tag in api.get(f"{path}/tags").json()["results"]]

    changed = api.patch(path, json={"content": "Acme has left.", "unset": ["tier"]}).json()
    assert (changed["version"], changed["properties"]) == (2, ["org:Acme"])
    assert changed["data"] == fields["data"]
    assert "data" not in api.patch(path, json={"data": None, "content": None}).json()
    assert api.delete(path).json() == {"deleted": 1}
    assert api.get(path).status_code == 404

    page = api.get(f"{path}/history", params={"limit": 2}).json()
    rest = api.get(f"{path}/history", params={"cursor": page["next_cursor"]}).json()
    assert page["results"] + rest["results"] == [each.to_json() for each in served.history(key)]
    assert rest["next_cursor"] is None
    then = api.get(path, params={"as_of": page["results"][0]["changed_at"]})
    assert then.json()["content"] == "Acme renews."
    api.delete(path, params={"purge": True})
    assert api.get(f"{path}/history").status_code == 404


def test_an_id_may_keep_its_slashes_and_a_namespace_may_have_one(server):
    api = server.api("team/ü #1")
    api.post("/records", json={"id": "notes/a.md", "content": "Hello."})
    assert api.get("/records/notes/a.md").json()["content"] == "Hello."
    assert server.store.namespaces()["team/ü #1"] == 1


@pytest.mark.parametrize(
    ("route", "arguments"),
    [
        ("search", {"query": "contract", "explain": True, "around": 1, "without": ["pilot"]}),
        ("search", {"query": "Leeds", "filter": {"site": {"$exists": True}}, "limit": 1}),
        ("similar", {"text": "Invoice 88412 was paid twice."}),
        ("timeline", {"about": "March 2027", "reverse": True}),
        ("histogram", {"unit": "week", "where": ["org:Acme"]}),
        ("counts", {"label": "org"}),
        ("counts", {"field": "money"}),
        ("fields", {}),
        ("search", {"query": "paid", "filter": {"$fields": {"money": {"$gt": 500}}}}),
        ("histogram", {"unit": "day", "timezone": "Pacific/Auckland"}),
        ("graph/tags", {"cue": "Acme"}),
        ("graph/contents", {"cue": "Acme", "tag": "renew"}),
        ("graph/links", {"id": "acme-renewal"}),
    ],
)
def test_a_lookup_gives_what_python_gives(api, served, route, arguments):
    served.import_files(NOTES)
    served.add("We paid $1.2k for the roof.")
    owner = served.graph if route.startswith("graph/") else served
    expected = getattr(owner, route.removeprefix("graph/"))(**arguments)
    page = api.post(f"/{route}", json=arguments).json()
    assert page["results"] == [each.to_json() for each in expected] != []
    assert (page["next_cursor"], page.get("total")) == (expected.next_cursor, expected.total)


def test_context_walks_status_and_facts_that_change(api, served):
    records = [
        {"id": "old", "content": "Ada lives in Paris."},
        {"id": "new", "content": "Ada lives in Berlin.", "supersedes": ["old"]},
    ]
    assert ids(api.post("/records", json=records)) == ["old", "new"]
    context = api.post("/context", json={"query": "Where does Ada live?", "cursor": None})
    assert context.json()["error"]["field"] == "cursor"
    context = api.post("/context", json={"query": "Where does Ada live?", "where": None}).json()
    assert context == served.context("Where does Ada live?").to_json()
    assert context["ids"] == ids(api.post("/graph/walk", json={"cues": ["Ada"]})) == ["new"]
    assert ids(api.post("/timeline", json={"include_past": True})) == ["old", "new"]
    assert api.get("/status").json() == served.status().to_json()


def test_a_long_hit_has_its_snippet(api, served):
    served.add(f"{'Filler. ' * 2000}The quokka.")
    (hit,) = api.post("/search", json={"query": "quokka"}).json()["results"]
    assert hit["snippet"]["text"].endswith("The quokka.")


def test_a_chat_is_stored_once_and_listed_latest_first(api, served):
    messages = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": [{"type": "text", "text": "I am allergic to walnuts."}]},
        {"role": "assistant", "content": "Noted."},
    ]
    first = api.post("/messages", json={"thread": "t", "messages": messages})
    messages.append({"role": "user", "content": "Thanks."})
    second = api.post("/messages", json={"thread": "t", "messages": messages})
    assert (first.status_code, len(ids(first)), len(ids(second))) == (201, 2, 1)

    page = api.get("/records", params={"limit": 2})
    rest = api.get("/records", params={"cursor": page.json()["next_cursor"]})
    assert ids(page) + ids(rest) == (ids(first) + ids(second))[::-1]
    assert ids(api.get("/records", params={"where": "speaker:assistant"})) == ids(first)[1:]
    assert api.get("/records", params={"limt": 2}).json()["error"]["field"] == "limt"
    brief = api.post("/brief", json={}).json()
    assert brief == served.brief().to_json()
    assert "allergic to walnuts" in brief["text"]


def test_a_write_to_a_version_that_has_passed_is_a_conflict(api, served):
    served.add("First.", id="a")
    assert api.patch("/records/a", json={"content": "Second.", "if_version": 1}).is_success
    for reply in (
        api.patch("/records/a", json={"content": "Third.", "if_version": 1}),
        api.post("/records", json={"id": "a", "content": "Third.", "if_version": 0}),
        api.delete("/records/a", params={"if_version": 1}),
    ):
        assert reply.status_code == 409
    assert served.get("a").content == "Second."


def test_a_hit_says_when_its_file_has_changed_or_gone(server, api, served, tmp_path):
    for name in ("current", "changed", "gone"):
        (tmp_path / f"{name}.md").write_text(f"A quokka, {name}.")
    served.sync(tmp_path)
    (tmp_path / "changed.md").write_text("Something else altogether.")
    (tmp_path / "gone.md").unlink()
    hits = api.post("/search", json={"query": "quokka"}).json()["results"]
    assert {hit["id"]: hit["file"] for hit in hits} == {
        f"{status}.md": {"status": status} for status in ("current", "changed", "gone")
    }
    with connected_over_http(f"{server.url}/mcp", server.token(served.namespace)) as agent:
        told = {hit["id"]: hit.get("file") for hit in agent("search", query="quokka")["results"]}
    assert told == {"current.md": None, "changed.md": "changed", "gone.md": "gone"}


def test_deleting_by_condition(api, served):
    served.add_many({"id": str(n), "content": "x", "properties": {"n": n}} for n in range(3))
    condition = {"filter": {"n": {"$gt": 0}}}
    assert api.post("/delete", json={}).status_code == 422
    assert api.post("/delete", json={**condition, "dry_run": True}).json() == {"deleted": 2}
    assert api.post("/delete", json=condition).json() == {"deleted": 2}
    assert ids(api.post("/timeline", json={})) == ["0"]


@pytest.mark.parametrize(
    ("route", "body", "field", "cause"),
    [
        ("records", {}, "content", "field required"),
        ("records", {"content": " "}, "content", "content is empty"),
        ("records", {"content": "a\ud800"}, "content", "surrogate|unicode"),
        ("records", {"content": "x", "tags": ["a"]}, "tags", "tags are derived"),
        ("records", {"content": "x", "properties": 3}, "properties", "list.*dictionary"),
        ("records", {"content": "x", "properties": ["urgent"]}, "properties", "not label:value"),
        ("records", {"content": "x", "written_at": "soonish"}, "written_at", "as a time"),
        ("records", {"id": "a", "content": "x", "supersedes": ["a"]}, "supersedes", "cycle"),
        ("records", [{"content": "x"}, {"content": 1}], "1.content", "valid string"),
        ("records", [{"content": "x"}, {"content": ""}], "1.content", "content is empty"),
        ("records", [{"content": "x"}] * (limits.BATCH_RECORDS + 1), None, "at most 1000"),
        ("batch", [{"content": "x"}, {"content": ""}], "1.content", "content is empty"),
        ("messages", {"messages": []}, "thread", "field required"),
        ("messages", {"thread": "t", "messages": [3]}, "messages", "dictionary"),
        ("search", {"query": "x", "limit": limits.PAGE_RESULTS + 1}, "limit", "1000"),
        ("search", {"query": "x", "top_k": 3}, "top_k", "no such field"),
        ("search", {"query": "x", "about": "2027", "written": "huh"}, "written", "as a time"),
        ("search", {"query": "x", "filter": {"a": {"$over": 1}}}, "filter", "gte"),
        ("search", {"query": "x", "cursor": "nonsense"}, "cursor", "cursor"),
        ("timeline", {"by": "size"}, "by", "'mentioned' or 'written'"),
    ],
)
def test_a_refusal_names_the_field_and_the_cause(api, served, route, body, field, cause):
    headers = {"Content-Type": "application/json"}
    reply = api.post(f"/{route}", content=json.dumps(body), headers=headers)
    error = reply.json()["error"]
    assert (reply.status_code, error["field"]) == (422, field)
    assert re.search(cause, error["message"])
    assert served.status().records == 0


def test_a_body_that_is_not_json_or_is_too_large_is_refused(api):
    as_json = {"Content-Type": "application/json"}
    chunks = (b" " * 2**20 for _ in range(limits.BODY_BYTES // 2**20 + 1))
    for status, cause, request in [
        (400, "not JSON", {"content": b'{"query": ', "headers": as_json}),
        (400, "parsing", {"content": b"[" * 100_000, "headers": as_json}),
        (415, "application/json", {"data": {"query": "x"}}),
        (413, "limit of 33,554,432 bytes", {"content": chunks, "headers": as_json}),
    ]:
        reply = api.post("/search", **request)
        assert reply.status_code == status
        assert cause in reply.json()["error"]["message"]


def test_a_file_is_imported_and_an_archive_moves_a_namespace(server, api, served):
    table = b"text,owner\nCall Acme.,Ada\n,Bob\n"
    options = {"name": "todo.csv", "map": "content=text", "extra": "keep", "properties": "via:api"}
    report = api.post("/import", params=options, content=table).json()
    assert (report["added"], report["refused"]) == (1, 1)
    assert [(each["source"], each["line"]) for each in report["problems"]] == [("todo.csv", 3)]
    (entry,) = served.timeline()
    assert set(entry.record.properties) == {"owner:Ada", "via:api"}

    archive = api.get("/export").content
    other = server.new_namespace()
    assert server.api(other).post("/import", content=archive).json()["added"] == 1
    assert server.store.namespace(other).get(entry.record.id) == entry.record


def test_superseding_a_missing_record_names_the_field(api):
    error = api.post("/records", json={"content": "x", "supersedes": ["absent"]}).json()["error"]
    assert (error["status"], error["field"]) == (404, "supersedes")


def test_a_body_with_no_required_key_may_be_left_out(api, served):
    served.add("Always use metric units.", id="a", properties=["standing:true"])
    for route in ("brief", "timeline", "histogram", "counts", "fields"):
        assert api.post(route).json() == api.post(route, json={}).json() != {}
    assert [api.post(route).status_code for route in ("search", "delete")] == [422, 422]
    assert api.patch("records/a").json() == api.patch("records/a", json={}).json()
    assert len(served.history("a")) == 1
