"""Secrets in a tool's structured arguments, which only their keys give away."""

import pytest

from tagwell_importers.coding.redaction import REDACTED
from tagwell_server.mcp.redacting import redacted_arguments


@pytest.mark.parametrize(
    ("data", "kept"),
    [
        ({"name": "x-api-key", "value": "abcdef"}, {"name": "x-api-key", "value": REDACTED}),
        ({"Cookie": "sid=abcdef"}, {"Cookie": f"sid={REDACTED}"}),
        ({"Authorization": "Basic dXNlcjpwYXNz"}, {"Authorization": f"Basic {REDACTED}"}),
        ({"password": ["hunter2", 123456]}, {"password": [REDACTED, REDACTED]}),
    ],
)
def test_a_secret_is_known_by_its_key(data, kept):
    assert redacted_arguments({"data": [data]}) == {"data": [kept]}


def test_ordinary_values_and_the_ids_of_messages_are_kept():
    arguments = {
        "data": {"name": "host", "value": "db", "max_tokens": 2000, "secret": True, "a": None},
        "messages": [{"id": "chatcmpl-B9MBs8CjcvOU2jLn4n570S5qMJKcT", "content": "Yes."}],
    }
    assert redacted_arguments(arguments) == arguments
