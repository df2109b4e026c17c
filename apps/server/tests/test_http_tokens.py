"""A user's life over HTTP: a token is made, used, revoked or erased, by an admin alone."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
import time_machine
from support.commands import rows, run
from support.stores import all_rows

import tagwell
from tagwell_server import Tokens
from tagwell_server.tokens import SCOPE, digest


def test_an_admin_makes_lists_and_revokes_a_token(server, admin, namespace):
    name = f"auth0|{namespace}/phone"
    wanted = {"name": name, "namespace": namespace, "also_read": ["handbook"], "read_only": True}
    reply = admin.post("/tokens", json={**wanted, "expires_at": "2999-01-02T03:04:05Z"})
    made = reply.json()
    api = server.api(namespace, made.pop("token"))
    assert reply.status_code == 201
    assert made.items() > {**wanted, "expires_at": "2999-01-02T03:04:05Z", "admin": False}.items()
    assert made in admin.get("/tokens").json()["results"]
    assert "already a token" in admin.post("/tokens", json=wanted).json()["error"]["message"]
    assert api.get("/status").status_code == 200

    path = f"/tokens/{name.replace('/', '%2F')}"
    assert admin.delete(path).json() == {"revoked": name}
    assert (api.get("/status").status_code, admin.delete(path).status_code) == (401, 404)


def test_a_token_is_for_all_namespaces_only_when_that_is_asked(admin, namespace):
    for number, (rights, reached) in enumerate(
        [({}, "default"), ({"namespace": None}, "default"), ({"all_namespaces": True}, None)]
    ):
        made = admin.post("/tokens", json={"name": f"{namespace}-{number}", **rights}).json()
        assert (made["namespace"], made["admin"]) == (reached, False)


@pytest.mark.parametrize(
    ("rights", "field"),
    [
        ({"name": "a\nb"}, "name"),
        ({"namespace": ""}, "namespace"),
        ({"expires_at": "2001"}, "expires_at"),
        ({"expires_at": "soonish"}, "expires_at"),
        ({"admin": True, "namespace": "a"}, "admin"),
        ({"admin": True, "read_only": True}, "admin"),
        ({"all_namespaces": True, "namespace": "a"}, "all_namespaces"),
        ({"all_namespaces": True, "also_read": ["a"]}, "also_read"),
    ],
)
def test_rights_that_make_no_sense_are_refused(server, admin, rights, field):
    error = admin.post("/tokens", json={"name": "refused", **rights}).json()["error"]
    assert (error["status"], error["field"]) == (422, field)
    assert "refused" not in [token.name for token in Tokens(server.store).all()]


def test_a_released_token_for_all_namespaces_is_no_admin(server, namespace, served):
    served.add("Kept.")
    released = {"name": "old", "namespace": None, "read_only": False}
    server.store.state(SCOPE)[digest("tw_old")] = released | {"created_at": "2026-12-01T09:00:00Z"}
    client = server.client("tw_old", "/v1")
    assert client.get(f"/namespaces/{namespace}/status").json()["records"] == 1
    for reply in (
        client.post("/tokens", json={"name": "mine", "admin": True}),
        client.get("/tokens"),
        client.delete("/tokens/old"),
        client.delete(f"/namespaces/{namespace}"),
        client.delete("/namespaces", params={"prefix": namespace}),
    ):
        assert reply.status_code == 403
    assert served.status().records == 1


def test_erasing_takes_the_records_and_the_tokens_of_a_namespace_or_a_prefix(server, admin):
    names = "crew/ann", "crew/ann/work", "crew/bob", "crewmate"
    clients = [server.api(name) for name in names]
    for client in clients:
        client.post("/records", json={"content": "Hello."})

    def statuses():
        return [client.get("/status").status_code for client in clients]

    assert admin.delete("/namespaces/crew%2Fann").json() == {"erased": 1}
    assert statuses() == [401, 200, 200, 200]
    for refused in ({}, {"prefix": ""}):
        assert admin.delete("/namespaces", params=refused).json()["error"]["field"] == "prefix"
    assert admin.delete("/namespaces", params={"prefix": "crew/"}).json() == {"erased": 2}
    assert statuses() == [401, 401, 401, 200]
    left = admin.get("/namespaces", params={"prefix": "crew"}).json()["results"]
    assert left == [{"namespace": "crewmate", "records": 1}]


def test_a_parameter_that_a_deletion_would_ignore_is_refused(admin, namespace, served):
    served.add("Kept.", id="a", thread="t")
    trial, own = {"dry_run": True}, f"/namespaces/{namespace}"
    for reply in (
        admin.delete(own, params=trial),
        admin.delete("/namespaces", params={"prefix": namespace, **trial}),
        admin.delete(f"{own}/records/a", params=trial),
        admin.post(f"{own}/delete", params=trial, json={"thread": "t"}),
    ):
        assert reply.json()["error"]["field"] == "dry_run"
    assert served.status().records == 1


def test_an_upload_under_way_does_not_bring_back_an_erased_namespace(server, admin, namespace):
    api = server.api(namespace)

    def file():
        yield b"The first half. "
        assert api.get("/status").status_code == 200
        admin.delete(f"/namespaces/{namespace}")
        yield b"The second half."

    assert api.post("/import", content=file()).status_code == 401
    assert namespace not in server.store.namespaces()


def test_erasing_in_python_leaves_no_token_that_names_the_namespace(memory, location):
    tokens = Tokens(memory.store)
    tokens.create("hers", "quokka")
    tokens.create("his", "bob", also_read=["quokka", "handbook"])
    memory.store.erase("quokka")
    assert [(token.name, token.also_read) for token in tokens.all()] == [("his", ("handbook",))]
    assert "quokka" not in str(all_rows(location))


def test_a_token_expires_and_its_name_is_free_again(tmp_path, monkeypatch):
    monkeypatch.setattr("tagwell_server.tokens._TIDY_ONE_IN", 1)
    with tagwell.Store(tmp_path / "memory.db", background=False) as store:
        tokens, end = Tokens(store), datetime.now(UTC) + timedelta(hours=1)
        token, secret = tokens.create("visit", "ann", expires_at=end)
        assert tokens.find(digest(secret)) == token
        with time_machine.travel(end):
            assert (tokens.find(digest(secret)), tokens.all()) == (None, [])
            tokens.create("visit", "ann")
        assert len(store.state(SCOPE)) == 1


def test_a_name_is_taken_by_a_released_token_or_by_one_of_several_at_once(tmp_path):
    with tagwell.Store(tmp_path / "memory.db", background=False) as store:
        released = {"name": "old", "namespace": None, "read_only": False}
        store.state(SCOPE)[digest("tw_old")] = released | {"created_at": "2026-12-01T09:00:00Z"}
        tokens = Tokens(store)
        with ThreadPoolExecutor(4) as pool:
            tries = [pool.submit(tokens.create, name, "ann") for name in ("old", *["new"] * 3)]
        refused = [isinstance(each.exception(), tagwell.ConflictError) for each in tries]
        assert (refused[0], sum(refused)) == (True, 3)
        store.erase("ann")
        assert tokens.create("new", "ann")[0] in tokens.all()


def test_the_command_gives_each_right(tmp_path):
    create = "tokens", "create", "--store", tmp_path / "memory.db"
    shared = "--also-read", "a", "--also-read", "b", "--expires-at", "2999-01-01T00:00Z"
    (ann,) = rows(*create, "ann", "--namespace", "ann", *shared)
    assert (ann["also_read"], ann["expires_at"]) == (["a", "b"], "2999-01-01T00:00:00Z")
    assert "manage tokens" in run(*create, "root", "--admin").err
    assert run(*create, "x", "--admin", "--namespace", "a").status == 2
    assert run(*create, "x", "--namespace", "tom", "--namespace", "shared").status == 2
    listed = run("tokens", "list", *create[2:]).out
    assert "read and write 'ann', and read 'a', 'b'" in listed
    assert len(listed.splitlines()) == 3
