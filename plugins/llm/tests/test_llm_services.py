"""What real services answer: refusals, limits, billing, reasoning models and proxies."""

import json
import ssl

import openai
import pytest

import tagwell
from tagwell_llm import Llm
from tagwell_llm.connection import connect
from tagwell_llm.testing import FakeServer, Reply

RECORDS = [tagwell.Record(content=f"Acme paid invoice {number}.") for number in range(20)]
CUT = Reply("", finish_reason="length")


def error(status, message, **fields):
    return Reply(status=status, body=json.dumps({"error": {"message": message, **fields}}).encode())


NO_MAX_TOKENS = error(
    400,
    "Unsupported parameter: 'max_tokens' is not supported with this model. "
    "Use 'max_completion_tokens' instead.",
)
NO_TEMPERATURE = error(400, "Unsupported value: 'temperature' does not support 0 with this model.")


def options_sent(server):
    names = ("temperature", "max_tokens", "max_completion_tokens")
    return [{name: each[name] for name in names if name in each} for each in server.requests]


@pytest.mark.parametrize(
    ("reply", "message", "requests"),
    [
        (Reply(refusal="I can't help."), "the model refused: I can't help.", 20),
        (Reply("", finish_reason="content_filter"), "content filter withheld", 20),
        (error(400, "Filtered.", code="content_filter"), "content filter blocked", 20),
        (CUT, "raise max_tokens", 21),
    ],
)
def test_a_declined_text_is_asked_about_once(server, reply, message, requests):
    server.script += [reply] * 100
    plugin = Llm(Llm.Settings(concurrency=1))
    for _ in range(2):
        assert all(message in str(failure) for failure in plugin.extract_batch(RECORDS))
    assert len(server.requests) == requests


@pytest.mark.parametrize(
    "reply",
    [
        error(429, "No money.", type="insufficient_quota", code="credit_balance_exhausted"),
        error(402, "No money."),
    ],
)
def test_a_spent_quota_stops_requests_for_a_minute(server, clock, reply):
    server.script.append(reply)
    plugin = Llm(Llm.Settings(concurrency=1))
    (message,) = {str(failure) for failure in plugin.extract_batch(RECORDS)}
    assert message.startswith("the account has no quota or credit left")
    assert message.endswith("No money.")
    assert (len(server.requests), clock.sleeps) == (1, [])
    clock.now += 61
    assert plugin.extract(RECORDS[0])


def test_the_default_options_adapt_to_a_reasoning_model_once(server):
    server.script += [NO_MAX_TOKENS, NO_TEMPERATURE]
    plugin = Llm(Llm.Settings(retries=0))
    assert plugin.extract(RECORDS[0]) == plugin.extract(RECORDS[1]) != []
    assert options_sent(server) == [
        {"temperature": 0, "max_tokens": 200},
        {"temperature": 0, "max_completion_tokens": 4000},
        *[{"max_completion_tokens": 4000}] * 4,
    ]


def test_a_model_that_reasons_past_the_limit_is_given_room(server, extract):
    server.script.append(Reply("<think>Let me see", finish_reason="length"))
    assert extract(retries=0)
    assert [each["max_tokens"] for each in options_sent(server)] == [200, 4000, 4000]


@pytest.mark.parametrize(("reply", "message"), [(NO_MAX_TOKENS, "Unsupported"), (CUT, "cut short")])
def test_chosen_options_are_never_changed(server, extract, reply, message):
    server.script.append(reply)
    with pytest.raises(tagwell.PluginError, match=message):
        extract(options={"max_tokens": 50})
    assert len(server.requests) == 1


def test_a_server_that_rejects_every_option_is_given_up(server, extract):
    server.script += [error(400, "No max_tokens, max_completion_tokens or temperature.")] * 9
    with pytest.raises(tagwell.PluginError, match="answered 400"):
        extract()
    assert len(server.requests) == 2


def test_a_long_list_of_cues_is_used_though_cut_short(server, extract):
    names = [f"name{number}" for number in range(14)]
    cut = json.dumps({"cues": names})[:-5]
    server.script += [Reply('{"tag": "list"}'), Reply(cut, finish_reason="length")]
    assert [cue for cue, _ in extract(" ".join(names))] == names[:12]
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (error(404, "No such model."), "No such model. .*`model`.*/v1"),
        (error(403, "Region not supported."), "403: Region not supported.$"),
        (error(400, "Unknown response_format."), "structured: false"),
        (error(200, "Provider is down."), "reported an error: Provider is down.$"),
    ],
)
def test_a_message_names_the_cause(server, extract, reply, message):
    server.script.append(reply)
    with pytest.raises(tagwell.PluginError, match=message):
        extract(retries=0)


def test_https_to_a_plain_server_is_explained(server, monkeypatch, extract):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url.replace("http", "https"))
    with pytest.raises(tagwell.PluginError, match="does not speak TLS"):
        extract(retries=0)


@pytest.mark.parametrize("variable", ["HTTP_PROXY", "all_proxy"])
def test_a_request_to_this_machine_passes_the_proxy_by(server, monkeypatch, extract, variable):
    with FakeServer() as proxy:
        monkeypatch.setenv(variable, proxy.url.removesuffix("/v1"))
        assert extract()
    assert (len(server.requests), len(proxy.requests)) == (2, 0)


@pytest.mark.parametrize(
    ("host", "has_proxy"),
    [
        ("LocalHost", False),
        ("localhost.", False),
        ("a.localhost", False),
        ("[::1]", False),
        ("localhost.test", True),
    ],
)
def test_only_other_machines_are_reached_by_proxy(server, monkeypatch, host, has_proxy):
    monkeypatch.setenv("HTTP_PROXY", server.url.removesuffix("/v1"))
    monkeypatch.setenv("OPENAI_BASE_URL", f"http://{host}:8080/v1")
    assert connect(None).has_proxy is has_proxy  # Making a client contacts nothing.


@pytest.mark.parametrize(
    ("variables", "has_proxy"),
    [
        (["all_proxy"], True),
        (["https_proxy"], False),
        (["http_proxy", "no_proxy"], False),
        ([], False),
    ],
)
def test_a_proxy_counts_only_where_the_environment_applies_it(monkeypatch, variables, has_proxy):
    for name in variables:
        monkeypatch.setenv(name, "llm.test" if name == "no_proxy" else "http://127.0.0.1:9")
    monkeypatch.setenv("OPENAI_BASE_URL", "http://llm.test/v1")
    assert connect(None).has_proxy is has_proxy


def test_a_malformed_proxy_is_named_as_a_possible_cause(monkeypatch):
    monkeypatch.setenv("http_proxy", "nonsense://127.0.0.1:9")
    monkeypatch.setenv("OPENAI_BASE_URL", "http://llm.test/v1")
    with pytest.raises(tagwell.PluginError, match=r"_URL and the environment's proxy \("):
        connect(None)


def test_a_server_on_this_machine_is_verified_by_the_systems_certificates(monkeypatch):
    given, client = {}, openai.DefaultHttpxClient
    monkeypatch.setattr(openai, "DefaultHttpxClient", lambda **k: given.update(k) or client(**k))
    monkeypatch.setenv("OPENAI_BASE_URL", "https://127.0.0.1:9/v1")
    connect(None)
    assert (given["verify"].verify_mode, given["trust_env"]) == (ssl.CERT_REQUIRED, False)


def test_only_so_many_declined_texts_are_remembered(server, monkeypatch):
    monkeypatch.setattr("tagwell_llm.plugin.MAX_DECLINED", 2)
    server.script += [error(400, "Flagged.", code="content_filter")] * 10
    texts = ["a", "b", "b", "c", "a"]
    plugin = Llm(Llm.Settings(concurrency=1))
    plugin.extract_batch([tagwell.Record(content=text) for text in texts])
    assert len(server.requests) == 4


def test_a_key_in_the_profile_is_sent_but_not_shown_or_stored(server, monkeypatch, tmp_path):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-other")
    assert "sk-mine" not in repr(Llm.Settings(api_key="sk-mine"))
    profile = {"plugins": [{"name": "llm", "settings": {"api_key": "sk-mine"}}]}
    with tagwell.open(tmp_path / "memory.db", profile=profile) as memory:
        memory.add("Acme paid.")
    assert server.requests[0]["authorization"] == "Bearer sk-mine"
    assert not any(b"sk-mine" in file.read_bytes() for file in tmp_path.glob("memory.db*"))
