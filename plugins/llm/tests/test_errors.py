"""Which error each failure becomes, and its exact words."""

import pytest
from pydantic import SecretStr

import tagwell
from tagwell_llm import Llm, errors
from tagwell_llm.connection import Connection, connect
from tagwell_llm.endpoint import Endpoint, pause_asked
from tagwell_llm.testing import Reply

DIRECT = Connection(None, None, "OPENAI_API_KEY", has_proxy=False)
PROXIED = DIRECT._replace(has_proxy=True)


@pytest.mark.parametrize(
    ("kind", "statuses"),
    [
        (errors.BadRequestError, [400, 413, 422]),
        (errors.TransientError, [408, 409, 501]),
        (errors.BusyError, [429]),
        (errors.ServerError, [500]),
        (tagwell.PluginError, [403, 410]),
    ],
)
def test_a_status_has_its_kind_of_error(kind, statuses):
    assert {type(errors.from_status(status, "", DIRECT)) for status in statuses} == {kind}


def test_a_status_that_a_proxy_may_have_sent_says_so():
    def message(status):
        return str(errors.from_status(status, "no", PROXIED))

    note = " (the request went through the environment's proxy)"
    assert [n for n in range(400, 510) if note in message(n)] == [403, 407, 502, 503, 504]
    assert message(403) == f"the endpoint answered 403: no{note}"


@pytest.mark.parametrize("body", ["response_format", "json_schema"])
def test_a_refused_schema_names_the_setting(body):
    assert str(errors.from_status(400, body, DIRECT)) == (
        f"the endpoint answered 400: {body} (set `structured: false` if it takes no JSON schema)"
    )


def test_a_failed_connection_names_its_peer_and_its_cause():
    wrapped = RuntimeError()
    wrapped.__cause__ = EOFError()
    assert str(errors.from_transport(wrapped, DIRECT)) == (
        "the connection to OPENAI_BASE_URL failed (EOFError)"
    )
    assert str(errors.from_transport(EOFError(), PROXIED)) == (
        "the connection to the environment's proxy for OPENAI_BASE_URL failed (EOFError)"
    )


def test_only_the_start_of_an_explanation_is_read():
    assert errors.detail(f"a{' ' * 398}bc", DIRECT) == "a b"


def test_an_explanation_may_be_damaged_bytes(server):
    assert Endpoint(1, 1, None).detail(b"no\xff") == "no\ufffd"


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({}, None),
        ({"retry-after-ms": "2000"}, 2),
        ({"retry-after": "3"}, 3),
        ({"retry-after": "Fri, 15 Jan 2027 08:00:09 GMT"}, 9),
    ],
)
def test_a_pause_is_read_from_either_header(clock, headers, seconds):
    assert pause_asked(headers) == seconds


def post(endpoint, **options):
    request = {"model": "m", "messages": []}
    return endpoint.post(lambda client: client.chat.completions, request, 1, **options)


def test_a_refused_key_is_tried_again_after_just_a_minute(server, clock):
    server.script += [Reply(status=401, body=b"no"), Reply(body=b"yes")]
    endpoint = Endpoint(1, 1, None)
    with pytest.raises(errors.AccountError):
        post(endpoint)
    clock.now += 60
    assert post(endpoint) == b"yes"


def test_a_request_that_will_not_wait_fails_during_any_pause(server, clock):
    server.script += [Reply(status=429, body=b"no"), Reply(body=b"yes")]
    endpoint = Endpoint(1, 60, None)
    with pytest.raises(errors.BusyError):
        post(endpoint)
    with pytest.raises(errors.PausedError):
        post(endpoint, wait=False)
    clock.now += 1
    assert post(endpoint, wait=False) == b"yes"


def test_a_connection_knows_its_key_and_where_it_came_from(server):
    keyless, keyed = connect(None), connect(SecretStr(" k "))
    assert keyless[1:] == (None, "OPENAI_API_KEY", False)
    assert keyed[1:] == (SecretStr("k"), "the api_key setting", False)
    assert (keyless.client.api_key, keyless.client.max_retries) == ("not-set", 0)


def test_a_withheld_reply_says_so_and_a_missing_count_is_no_token(server):
    body = b'{"choices": [{"finish_reason": "content_filter"}], "usage": {"prompt_tokens": 7}}'
    server.script.append(Reply(body=body))
    plugin = Llm()
    with pytest.raises(errors.DeclinedError) as caught:
        plugin.extract(tagwell.Record(content="Acme paid."))
    assert str(caught.value) == "the endpoint's content filter withheld the reply"
    assert plugin.usage == {"prompt_tokens": 7, "completion_tokens": 0}
