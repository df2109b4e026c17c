"""Calls every route of `tagwell serve`, and notes each route's arguments."""

from servers import serving
from transcript import RECORDS, command, finish, note

FILTERS = {"where": ["org:Acme"], "about": "March 2027", "filter": {"tier": {"$ne": "lead"}}}
FACT = {"id": "a/b", "written_at": "2026", "data": {"a": 1}, "expires_at": "2999-01-01"}
CALLS = [
    ("POST", "records", RECORDS),
    ("POST", "records", {"content": "Draft.", "properties": {"a": 1}, **FACT}),
    ("POST", "records", [{"content": "Fine."}, {"content": ""}]),
    ("PATCH", "records/a%2Fb", {"content": "Final.", "data": None, "unset": ["a"]}),
    ("GET", "records/a%2Fb?as_of=2999", None),
    ("GET", "records/a%2Fb/history?limit=1", None),
    ("GET", "records/a%2Fb/tags?limit=1", None),
    ("DELETE", "records/a%2Fb?purge=true", None),
    ("GET", "records/a%2Fb", None),
    ("POST", "search", {"query": "renewing contracts", "exact": True, **FILTERS}),
    ("POST", "search", {"query": "contract", "no_such_argument": 1}),
    ("POST", "similar", {"text": "Acme renewed the contract", "limit": 1}),
    ("POST", "context", {"query": "contract", "max_tokens": 200, **FILTERS}),
    ("POST", "timeline", {"thread": "call", "reverse": True, "limit": 2}),
    ("POST", "histogram", {"unit": "month"}),
    ("POST", "counts", {"label": "org"}),
    ("POST", "graph/tags", {"cue": "Oslo"}),
    ("POST", "graph/contents", {"cue": "Oslo", "tag": "move"}),
    ("POST", "graph/links", {"id": "hire"}),
    ("POST", "graph/tag", {"tag": "hire"}),
    ("POST", "graph/walk", {"cues": ["Oslo"], "depth": 1}),
    ("POST", "import?name=trip.md", b"---\ncreated: 2026-03-04\n---\nStaying with Ann.\n"),
    ("GET", "records/trip.md", None),
    ("POST", "delete", {"thread": "call"}),
    ("GET", "status", None),
]


def token(*arguments):
    return command("tokens", "create", *arguments, "--store", "memory.db")[1].strip()


def arguments(document, operation):
    """The names that an operation takes, in its query or its JSON body."""
    names = [each["name"] for each in operation.get("parameters", ()) if each["in"] == "query"]
    body = operation.get("requestBody", {}).get("content", {}).get("application/json", {})
    schema = body.get("schema", {})
    for choice in schema.get("anyOf", [schema]):
        named = document["components"]["schemas"].get(choice.get("$ref", "").split("/")[-1])
        names += (named or choice).get("properties", ())
    return dict.fromkeys(names, True)


command("add", "Hello.", "--store", "memory.db", "--profile", "agent", "--namespace", "other")
team, everywhere = token("team", "--namespace", "team"), token("all", "--all-namespaces")
reader = token("reader", "--namespace", "team", "--read-only")
options = "--allow-host memory.example --workers 1 --access-log --max-tokens 1000 --sign-in"
with serving("--store", "memory.db", *options.split()) as request:
    for number, (method, path, body) in enumerate(CALLS):
        status, reply = request(method, f"/v1/namespaces/team/{path}", body, token=team)
        note(f"{number} {method} {path}", {"status": status, "reply": reply})
    archive = request("GET", "/v1/namespaces/team/export", token=reader)[1].encode()
    note(
        "export",
        request("POST", "/v1/namespaces/copy/import?name=a.jsonl", archive, token=everywhere),
    )
    note(
        "namespaces", [request("GET", "/v1/namespaces", token=each) for each in (team, everywhere)]
    )
    note("no token", request("GET", "/v1/namespaces/team/status"))
    note("another's namespace", request("GET", "/v1/namespaces/other/status", token=team))
    note("read-only", request("POST", "/v1/namespaces/team/delete", {"thread": "t"}, token=reader))
    metrics = request("GET", "/metrics", token=everywhere)[1].splitlines()
    note(
        "metrics", {line.split()[2]: True for line in metrics if line.startswith("# TYPE tagwell")}
    )
    document = request("GET", "/openapi.json")[1]
    for path, operations in document["paths"].items():
        note(path, {method: arguments(document, each) for method, each in operations.items()})
finish()
