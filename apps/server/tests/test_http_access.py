"""Tokens, sign-in and the checks that every request passes."""

import io
import re

import pytest
from support.agents import connected_over_http
from support.commands import rows, run
from support.stores import all_rows

from tagwell_server.tokens import Tokens

READS_BY_POST = re.compile(
    r"/(search|context|brief|similar|timeline|histogram|counts|fields|graph/\w+)$"
)
WRITING_PAGES = ["/record/new", "/record/edit", "/record/delete", "/record/restore", "/import"]
PAGES = ["/", "/timeline", "/graph", "/record", "/record/edit", "/export", "/status", "/namespaces"]


@pytest.fixture(scope="module")
def operations(server):
    """Each method and path of the OpenAPI document, so that a new route is covered too."""
    paths = server.client().get("/openapi.json").json()["paths"]
    return [(method.upper(), path) for path, methods in paths.items() for method in methods]


def statuses(client, operations, namespace):
    return {
        (method, path): client.request(
            method, path.format(namespace=namespace, id="a", name="a"), json={}
        ).status_code
        for method, path in operations
    }


@pytest.mark.parametrize("token", [None, "tw_unknown"])
def test_nothing_but_health_answers_without_a_token(server, operations, token):
    pages = [("GET", page) for page in PAGES] + [("POST", page) for page in WRITING_PAGES]
    answers = statuses(server.client(token), [*operations, *pages, ("POST", "/mcp")], "default")
    assert answers.pop(("GET", "/healthz")) == 200
    assert set(answers.values()) == {401}


def test_a_token_for_one_namespace_learns_nothing_of_another(server, operations, namespace, served):
    served.add("Their secret.", id="a")
    own = server.new_namespace()
    client = server.client(server.token(own))
    open_to_all = [("GET", "/healthz"), ("GET", "/v1/namespaces")]
    routes = [each for each in operations if each not in open_to_all]
    routes += [("GET", f"{page}?namespace={{namespace}}&id=a") for page in PAGES]
    routes += [
        ("POST", f"{page}?namespace={{namespace}}&id=a") for page in ["/mcp", *WRITING_PAGES]
    ]
    assert set(statuses(client, routes, namespace).values()) == {403}
    existing, absent = (client.get(f"/v1/namespaces/{name}/status") for name in (namespace, "no"))
    assert existing.json() == absent.json()
    assert client.get("/v1/namespaces").json()["results"] == [{"namespace": own, "records": 0}]
    for path in ("/namespaces", "/status", "/export"):
        assert not re.search(rf"\b{namespace}\b", client.get(path).text)


@pytest.mark.parametrize("right", ["read_only", "also_read"])
def test_a_token_that_may_only_read_changes_nothing(server, operations, namespace, served, right):
    served.add("Kept.", id="a")
    if right == "read_only":
        token = server.token(namespace, read_only=True)
    else:
        token = server.token(server.new_namespace(), also_read=[namespace])
    routes = [each for each in operations if "{namespace}" in each[1]]
    routes += [("POST", f"{page}?namespace={{namespace}}&id=a") for page in WRITING_PAGES]
    answers = statuses(server.client(token), routes, namespace)
    for (method, path), status in answers.items():
        assert (status != 403) == (method == "GET" or bool(READS_BY_POST.search(path))), path
    assert len(served.history("a")) == 1


def test_an_import_reaches_no_path_and_no_other_namespace(server, api, served, tmp_path):
    (tmp_path / "secret.txt").write_text("On the server's disk.")
    api.post("/import", params={"name": str(tmp_path / "secret.txt")}, content=b"Uploaded.")
    assert [entry.record.content for entry in served.timeline()] == ["Uploaded."]
    (hit,) = api.post("/search", json={"query": "uploaded"}).json()["results"]
    assert "file" not in hit
    for option in ("paths", "root", "all_namespaces", "create_namespaces", "jobs", "dask"):
        refusal = api.post("/import", params={option: "1"}, content=b"x").json()["error"]
        assert refusal["field"] == option

    other, archive = server.store.namespace(server.new_namespace()), io.BytesIO()
    other.add("Deleted since.", id="a")
    other.export(archive)
    other.delete("a", purge=True)
    api.post("/import", content=archive.getvalue())
    assert (other.status().records, served.status().records) == (0, 2)


def test_tokens_are_made_listed_and_revoked_at_once(server, namespace):
    store = ["--store", server.store.label]
    (made,) = rows("tokens", "create", "laptop", "--namespace", namespace, "--read-only", *store)
    secret = made.pop("token")
    assert made in rows("tokens", "list", *store)
    assert f"read {namespace!r}" in run("tokens", "list", *store).out
    assert "already a token" in run("tokens", "create", "laptop", *store).err
    assert run("tokens", "create", "x", "--namespace", "a", "--all-namespaces", *store).status == 2

    api, browser = server.api(namespace, secret), server.client()
    browser.post("/sign-in", data={"token": secret})
    assert (api.get("/status").status_code, browser.get("/").status_code) == (200, 200)
    assert run("tokens", "revoke", "laptop", *store).status == 0
    assert (api.get("/status").status_code, browser.get("/").status_code) == (401, 401)
    assert "no token named 'laptop'" in run("tokens", "revoke", "laptop", *store).err


def test_what_proxies_and_mcp_clients_probe_for_is_answered(server):
    assert server.client().head("/healthz").status_code == 200
    for path in ("oauth-protected-resource/mcp", "oauth-authorization-server"):
        for start in ("", "/mcp"):
            reply = server.client().get(f"{start}/.well-known/{path}")
            assert reply.status_code == reply.json()["error"]["status"] == 404


def test_a_token_is_stored_hashed_and_never_exported(memory, location, tmp_path):
    memory.add("A record.")
    _, secret = Tokens(memory.store).create("laptop", None, read_only=False)
    assert "laptop" in str(all_rows(location))
    assert secret[3:] not in str(all_rows(location))
    memory.export(tmp_path / "archive", all_namespaces=True)
    assert b"laptop" not in (tmp_path / "archive").read_bytes()


def test_the_first_start_gives_a_link_that_signs_in_once(server):
    browser = server.client()
    signed_in = browser.get(server.sign_in_link)
    assert re.search(r"HttpOnly.*SameSite=lax", signed_in.headers["set-cookie"])
    assert browser.get("/namespaces").status_code == 200
    assert browser.get("/v1/namespaces").status_code == 401
    assert server.client().get(server.sign_in_link).status_code == 401

    stolen = server.client()
    stolen.cookies = dict(browser.cookies)
    assert stolen.get("/").status_code == 200
    browser.post("/sign-out", headers={"Origin": server.url})
    assert stolen.get("/").status_code == 401


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [("/timeline?q=a", "/timeline?q=a"), ("//other.example", "/"), ("/\\other.example", "/")],
)
def test_signing_in_leads_only_to_this_servers_pages(server, wanted, reached):
    reply = server.client().post("/sign-in", data={"token": server.token(), "destination": wanted})
    assert reply.headers["location"] == reached


@pytest.mark.parametrize("origin", [None, "null", "https://other.example", "http://127.0.0.1:1"])
def test_a_form_from_another_site_is_refused(server, namespace, served, origin):
    browser = server.client()
    browser.post("/sign-in", data={"token": server.token(namespace)})
    for sender, status in [(origin, 403), (server.url, 303)]:
        headers = {"Origin": sender} if sender else {}
        reply = browser.post("/record/new", data={"content": "x"}, headers=headers)
        assert reply.status_code == status
    assert served.status().records == 1


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost"}, 200),
        ({"Host": "[::1]:8470"}, 200),
        ({"Host": "Memory.example", "Origin": "https://memory.example"}, 200),
        ({"Origin": "https://memory.example"}, 200),
        ({"Origin": "https://proxy.example:8443"}, 200),
        ({"Origin": "https://proxy.example"}, 403),
        ({"Host": "other.example"}, 421),
        ({"Host": "localhost.other.example", "Origin": "http://localhost.other.example"}, 421),
        ({"Origin": "https://other.example"}, 403),
    ],
)
def test_a_foreign_host_or_origin_is_refused(server, headers, status):
    client = server.client(server.token())
    for path in ("/healthz", "/v1/namespaces", "/"):
        assert client.get(path, headers=headers).status_code == status
    assert client.get("/mcp", headers=headers).status_code == (405 if status == 200 else status)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_over_mcp_the_token_decides_the_namespace_and_the_tools(server, namespace, served, mode):
    url, long_id = f"{server.url}/mcp", "🪐" * 500
    with connected_over_http(url, server.token(namespace), mode) as agent:
        stand_in = agent("remember", content="Ada joined Acme.", id=long_id)["id"]
        assert "remember" in agent.tools()
    assert served.get(long_id).content == "Ada joined Acme."

    with connected_over_http(url, server.token(namespace, read_only=True), mode) as reader:
        assert all(tool.annotations.read_only_hint for tool in reader.tools().values())
        assert "read-only" in reader.refused("forget", id=stand_in)
        assert reader("context", query="Ada")["ids"] == [stand_in]
    with connected_over_http(url, server.token(server.new_namespace()), mode) as stranger:
        assert stranger("search", query="Ada")["results"] == []
        assert "expired" in stranger.refused("get", id=stand_in)
    with connected_over_http(f"{url}?namespace={namespace}", server.token(), mode) as owner:
        assert owner("get", id=stand_in)["content"] == "Ada joined Acme."


@pytest.fixture(scope="module")
def lookups_with_also_read(server):
    """Each route whose body has `also_read`, so that a new one is covered too."""
    schemas = server.client().get("/openapi.json").json()["components"]["schemas"]
    return {
        name.removesuffix("Request").lower(): {"query": "refund"} if "required" in body else {}
        for name, body in schemas.items()
        if name.endswith("Request") and name != "TokenRequest" and "also_read" in body["properties"]
    }


def test_also_read_reaches_what_the_token_may_read_and_no_more(
    server, namespace, served, lookups_with_also_read
):
    shared, private = server.new_namespace(), server.new_namespace()
    for name, text in [(namespace, "my refund"), (shared, "any refund"), (private, "her refund")]:
        server.store.namespace(name).add(text, properties=["standing:true"])
    token = server.token(namespace, also_read=[shared])
    api = server.api(namespace, token)
    assert lookups_with_also_read.keys() == {"search", "context", "brief", "timeline"}
    for route, body in lookups_with_also_read.items():
        assert "any refund" not in api.post(f"/{route}", json=body).text
        both = api.post(f"/{route}", json=body | {"also_read": [shared]}).json()
        found = both.get("results") or both["excerpts"]
        assert {each["namespace"] for each in found} == {namespace, shared}
        for other in (private, "absent", shared.upper()):
            error = api.post(f"/{route}", json=body | {"also_read": [shared, other]}).json()[
                "error"
            ]
            assert (error["status"], error["field"]) == (403, "also_read")
    listed = server.client(token).get("/v1/namespaces").json()["results"]
    assert [each["namespace"] for each in listed] == [namespace, shared]
    assert server.client(token).post(f"/mcp?also_read={private}", json={}).status_code == 403

    with connected_over_http(f"{server.url}/mcp", token) as agent:
        for tool, arguments in lookups_with_also_read.items():
            assert "any refund" in str(agent(tool, **arguments))
            assert "any refund" not in str(agent(tool, **arguments, also_read=[]))
            assert "cannot read" in agent.refused(tool, **arguments, also_read=[private])
        hits = agent("search", query="refund")["results"]
        (key,) = (hit["id"] for hit in hits if hit["namespace"] == shared)
        assert agent("get", id=key, namespace=shared)["content"] == "any refund"
        assert "cannot read" in agent.refused("get", id=key, namespace=private)
        assert "fixed" in agent.refused("forget", id=key, namespace=shared)
    with connected_over_http(f"{server.url}/mcp?namespace={shared}", token) as agent:
        assert "read-only" in agent.refused("forget", id=key)
    with connected_over_http(f"{server.url}/mcp?namespace={namespace}", server.token()) as agent:
        assert "cannot read" in agent.refused("search", query="refund", also_read=[private])
