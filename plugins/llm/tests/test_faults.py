"""A server that is missing, slow, busy or broken."""

import socket
import traceback
from concurrent.futures import ThreadPoolExecutor

import pytest

import tagwell
from tagwell_llm import Llm
from tagwell_llm.testing import Reply

KEY = "sk-test-0123456789"
RECORD = tagwell.Record(content="Acme paid.")
LINKS = [("Acme", "contract"), ("renewed", "contract"), ("contract", "contract")]


@pytest.fixture
def failure(extract):
    def message(**settings):
        with pytest.raises(tagwell.PluginError) as caught:
            extract(**settings)
        assert KEY not in "".join(traceback.format_exception(caught.value))
        return str(caught.value)

    return message


def busy(retry_after):
    return Reply(status=429, body=b"busy", headers={"Retry-After": retry_after})


@pytest.mark.parametrize("url", [None, " ", "127.0.0.1/v1"])
def test_there_is_no_default_endpoint(monkeypatch, failure, url):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    if url:
        monkeypatch.setenv("OPENAI_BASE_URL", url)
    assert failure().startswith("set OPENAI_BASE_URL to an OpenAI-compatible server")


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_malformed_url_is_not_quoted(monkeypatch, failure, scheme):
    monkeypatch.setenv("OPENAI_BASE_URL", f"{scheme}://127.0.0.1:{KEY}/v1")
    assert failure() == "no client can be made for OPENAI_BASE_URL (InvalidURL)"


def test_endpoint_and_key_come_from_the_environment_as_pasted(server, monkeypatch, extract):
    monkeypatch.setenv("OPENAI_BASE_URL", f" {server.url}\r\n")
    monkeypatch.setenv("OPENAI_API_KEY", f" {KEY}\r\n")
    assert extract() == LINKS
    assert server.requests[0]["authorization"] == f"Bearer {KEY}"


@pytest.mark.parametrize("key", [f"{KEY}\nx", f"“{KEY}”"])
def test_a_damaged_key_is_not_sent(server, monkeypatch, failure, key):
    monkeypatch.setenv("OPENAI_API_KEY", key)
    assert failure() == "OPENAI_API_KEY holds characters that no key has"
    assert not server.requests


@pytest.mark.parametrize(
    ("status", "key", "advice"),
    [
        (401, KEY, "check OPENAI_API_KEY"),
        (401, "", "it wants a key, and OPENAI_API_KEY is not set"),
        (403, KEY, "[key] has no access to this model"),
    ],
)
def test_a_refused_key_is_not_quoted_or_retried(server, monkeypatch, failure, status, key, advice):
    monkeypatch.setenv("OPENAI_API_KEY", key)
    server.script.append(Reply(status=status, body=b"sk-te***89 has no access to this model"))
    assert failure() == f"the endpoint answered {status}: {advice}"
    assert len(server.requests) == 1


@pytest.mark.parametrize("status", [400, 422, 499])
def test_a_refused_request_is_explained_and_not_retried(server, monkeypatch, failure, status):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server.script.append(Reply(status=status, body=f"{KEY} {'x' * 500}".encode()))
    assert failure() == f"the endpoint answered {status}: [key] {'x' * 194}"
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    "fault",
    [
        Reply(status=408),
        Reply(status=500),
        Reply(status=503),
        Reply(hang_up=True),
        Reply(body=b"{", headers={"content-length": "50"}),
        Reply(body=b"<html>"),
    ],
)
def test_a_passing_fault_is_retried(server, extract, clock, fault):
    server.script.append(fault)
    assert extract() == LINKS
    assert clock.sleeps == [0.5]


def test_retries_back_off_and_end(server, failure, clock):
    server.script += [Reply(status=500, body=b"down")] * 9
    assert failure(retries=3) == "the endpoint answered 500: down"
    assert len(server.requests) == 4
    assert clock.sleeps == [0.5, 1, 2]


@pytest.mark.parametrize("body", [b"<html>", b"{}", b'{"choices": []}', b"\xff"])
def test_a_reply_that_is_no_completion(server, failure, body):
    server.script.append(Reply(body=body))
    assert failure(retries=0).startswith("the endpoint's reply is not a chat completion")


def test_nothing_listens(monkeypatch, failure):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{unanswered.getsockname()[1]}")
        assert failure(retries=0).endswith("OPENAI_BASE_URL failed (nothing is listening there)")


def test_a_silent_server_is_given_up_before_it_answers(server, failure):
    server.script.append(Reply(delay=10))
    assert failure(timeout=0.1, retries=0) == "the endpoint gave no full reply in 0.1 s"
    assert not server.usage


def test_a_reply_that_trickles_is_given_up(server, failure):
    server.script.append(Reply(drip=0.01))
    assert failure(timeout=0.1, retries=0) == "the endpoint gave no full reply in 0.1 s"


def test_a_reply_has_a_size_limit(server, extract, failure):
    body = b'{"choices": [{"message": {"content": "{\\"tag\\": \\"contract\\"}"}}]}'
    server.script.append(Reply(body=body.ljust(2**20)))
    assert extract() == LINKS
    server.script.append(Reply(body=body.ljust(2**20 + 1)))
    assert failure() == "the endpoint's reply is larger than 1 MiB"


@pytest.mark.parametrize(
    ("reply", "waited"),
    [
        (busy("7"), 7),
        (busy("2.5"), 2.5),
        (busy("Fri, 15 Jan 2027 08:00:09 GMT"), 9),
        (busy("Fri, 15 Jan 2027 07:00:00 GMT"), 0.5),
        (busy("1.2.3"), 1),
        (busy("soon"), 1),
        (Reply(status=429), 1),
        (Reply(status=429, headers={"retry-after-ms": "2500", "retry-after": "3"}), 2.5),
        (Reply(status=429, headers={"retry-after-ms": "nan", "retry-after": "3"}), 3),
        (Reply(status=503, headers={"retry-after": "4"}), 4),
    ],
)
def test_429_is_waited_out(server, extract, clock, reply, waited):
    server.script.append(reply)
    assert extract() == LINKS
    assert sum(clock.sleeps) == waited


@pytest.mark.parametrize("retry_after", ["999999", "Fri, 15 Jan 2038 08:00:00 GMT"])
def test_a_long_429_fails_records_without_a_request_for_up_to_an_hour(server, clock, retry_after):
    server.script.append(busy(retry_after))
    plugin = Llm(Llm.Settings(retries=0, timeout=60, concurrency=1))
    errors = [str(error) for error in plugin.extract_batch([RECORD] * 2)]
    assert errors == [
        "the endpoint answered 429: busy",
        "the endpoint is rate-limited for another 3600 s",
    ]
    assert len(server.requests) == 1
    clock.now += 3540
    assert plugin.extract(RECORD) == [tagwell.Link("Acme", "acme")]
    assert clock.sleeps == [60]


def test_a_batch_keeps_its_order_and_a_failure_its_place(server):
    server.script += [Reply(), Reply(), Reply(status=400, body=b"too long")]
    records = [tagwell.Record(content=name) for name in ("Acme", "Globex", "Hooli")]
    first, second, third = Llm(Llm.Settings(concurrency=1)).extract_batch(records)
    assert (first, third) == ([tagwell.Link("Acme", "acme")], [tagwell.Link("Hooli", "hooli")])
    assert isinstance(second, tagwell.PluginError)


def test_a_batch_runs_as_many_requests_at_once_as_allowed(server):
    server.gather = 5
    Llm(Llm.Settings(concurrency=5)).extract_batch([RECORD] * 8)
    assert server.most_at_once == 5


def test_callers_share_the_bound_on_concurrency(server):
    server.gather = 2
    server.script += [Reply(delay=0.1)] * 4
    plugin = Llm(Llm.Settings(concurrency=2))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(plugin.extract, [RECORD] * 4))
    assert server.most_at_once == 2
