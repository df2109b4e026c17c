"""The plugin against a server that speaks OpenAI's embeddings API."""

import json
import threading
import warnings
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from support.stores import counts, ids, quiet

import tagwell
from tagwell_embed import endpoint

SETTINGS = {"provider": "openai", "model": "tiny", "query_prefix": "q: ", "passage_prefix": "p: "}
PROFILE = {"plugins": ["wordnet", {"name": "embed", "settings": SETTINGS}]}
KEY = "sk-not-a-real-key"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers["Authorization"], request))
        data = [
            {"index": n, "embedding": [1, 0] if "cat" in text or "pet" in text else [0, 1]}
            for n, text in enumerate(request["input"])
        ]
        del data[0]["index"]  # As Gemini does.
        status, body = self.server.reply or (200, {"data": data[::-1]})
        if self.server.statuses and (scripted := self.server.statuses.pop(0)) != 200:
            status, body = scripted, {"error": "not now"}
        elif any("poison" in text for text in request["input"]):
            status, body = 400, {"error": "bad text"}
        elif any(len(text) > 300 for text in request["input"]):  # As llama.cpp does.
            status, body = 500, {"error": {"message": "input is too large to process"}}
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After", self.server.retry_after)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        running.requests, running.reply = [], None
        running.statuses, running.retry_after = [], "0"
        monkeypatch.setattr(endpoint, "BACK_OFF_SECONDS", 0)
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{running.server_port}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        yield running
        running.shutdown()


@pytest.fixture
def memory(server, tmp_path):
    with quiet(tmp_path / "m.db", profile=PROFILE) as opened:
        yield opened


def test_records_go_in_batches_and_replies_are_matched_by_index(server, memory):
    memory.add_many({"id": str(n), "content": f"bill {n}" if n else "a cat"} for n in range(40))
    assert ids(memory.search("pet"))[:1] == ids(memory.search("pet", limit=1)) == ["0"]
    assert [len(request["input"]) for _, _, request in server.requests] == [32, 8, 1]
    assert server.requests[0][2]["input"][0] == "p: a cat"
    body = {"input": ["q: pet"], "model": "tiny"}  # Voyage refuses an encoding_format of float.
    assert server.requests[-1] == ("/v1/embeddings", f"Bearer {KEY}", body)


@pytest.mark.filterwarnings("ignore::tagwell.TagwellWarning")
def test_a_refused_text_fails_alone(memory):
    memory.add_many([{"content": "a cat"}, {"content": "poison"}, {"content": "a bill"}])
    current, _, failed = counts(memory, "embed")
    assert (current, failed) == (2, 1)


def test_a_text_too_long_for_the_server_is_embedded_in_parts(memory):
    memory.add_many(
        [{"id": "long", "content": "A bill came. " * 30 + "A cat came. " * 30}, "a bill"]
    )
    assert counts(memory, "embed") == (2, 0, 0)
    assert ids(memory.search("pet")) == ["long"]


def test_a_server_that_fails_on_any_text_is_an_outage(server, memory):
    server.reply = 500, {"error": "no model is loaded"}
    with pytest.warns(tagwell.TagwellWarning, match="no model is loaded"):
        memory.add_many(f"bill {n}" for n in range(100))
    assert len(server.requests) == 2


def test_rate_limits_are_waited_out_and_no_text_is_paid_for_twice(server, memory):
    server.statuses = [200, 429, 429, 429]
    memory.add_many(f"bill {n}" for n in range(40))
    assert counts(memory, "embed") == (40, 0, 0)
    assert [len(request["input"]) for _, _, request in server.requests] == [32, 8, 8, 8, 8]


def test_a_long_rate_limit_keeps_the_batches_before_it(server, memory):
    server.statuses, server.retry_after = [200, 429], "3600"
    with pytest.warns(tagwell.TagwellWarning, match="rate-limited"):
        memory.add_many(f"bill {n}" for n in range(40))
    current, _, failed = counts(memory, "embed")
    assert (current, failed, len(server.requests)) == (32, 8, 2)


def test_a_query_does_not_wait_for_a_rate_limit(server, memory):
    memory.add("a cat", id="cat")
    server.statuses, server.retry_after = [429], "8"
    for message in "answered 429", "rate-limited for another":
        with pytest.warns(tagwell.TagwellWarning, match=message):
            assert ids(memory.search("cat")) == ["cat"]
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((401, {"error": f"bad key {KEY[:9]}"}), "answered 401: check OPENAI_API_KEY"),
        ((404, {"error": f"no model for {KEY}"}), "no model for [key]"),
        ((200, {"data": []}), "not one embedding for each text"),
        ((200, "<html>"), "not one embedding for each text"),
        (None, "set OPENAI_BASE_URL"),
    ],
)
def test_an_outage_warns_once_and_is_not_hammered(server, memory, monkeypatch, reply, message):
    server.reply = reply
    if not reply:
        monkeypatch.delenv("OPENAI_BASE_URL")
    with warnings.catch_warnings(record=True) as heard:
        warnings.simplefilter("ignore")
        warnings.simplefilter("always", tagwell.TagwellWarning)
        memory.add_many({"content": f"a cat {n}"} for n in range(5))
        assert len(memory.search("cat")) == 5
    (warning,) = heard
    assert message in str(warning.message)
    assert KEY[:9] not in str(warning.message)
    assert len(server.requests) == bool(reply)
