"""The API against its own OpenAPI document, with requests that Schemathesis generates from it."""

import json

import jsonschema
import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.specs.openapi.checks import positive_data_acceptance

RECORD = {
    "id": "a",
    "content": "Acme renewed the contract last Friday, for $900, until 1 March 2027.",
    "properties": ["org:Acme"],
    "thread": "t",
    "supersedes": ["old"],
    "expires_at": "2999",
    "data": [1],
}
# Generated text finds nothing, so these requests show the shapes of replies that are not empty.
FINDING = {
    "search": {"query": "contract", "explain": True, "around": 1, "include_past": True},
    "context": {"query": "contract"},
    "similar": {"text": RECORD["content"]},
    "timeline": {"about": "2027"},
    "histogram": {},
    "counts": {"field": "money"},
    "fields": {},
    "graph_tags": {"cue": "Acme"},
    "graph_contents": {"cue": "Acme", "tag": "renew"},
    "graph_links": {"id": "a"},
    "graph_tag": {"tag": "renew"},
    "graph_walk": {"cues": ["Acme"]},
    "brief": {},
    "list_records": None,
    "get": None,
    "history": None,
    "tags": None,
    "status": None,
}


@pytest.fixture(scope="module")
def document(server):
    schema = schemathesis.openapi.from_dict(server.client().get("/openapi.json").json())
    schema.config.update(base_url=server.url, request_timeout=120)
    return schema


@pytest.fixture(scope="module")
def authorization(server):
    return {"Authorization": f"Bearer {server.token(admin=True)}"}


def test_the_document_is_valid_and_describes_every_argument(document):
    document.validate()
    schemas = document.raw_schema["components"]["schemas"]
    bodies = [each for each in schemas.values() if each.get("additionalProperties") is False]
    assert len(bodies) > 10
    for body in bodies:
        assert [
            name for name, each in body["properties"].items() if "description" not in each
        ] == []


@pytest.mark.slow
def test_generated_requests_get_documented_replies(document, authorization, subtests):
    @settings(
        max_examples=8,
        derandomize=True,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(data=st.data())
    def send(operation, data):
        mode = data.draw(st.sampled_from(schemathesis.GenerationMode))
        case = data.draw(operation.as_strategy(generation_mode=mode))
        # A schema cannot say which strings are times, cursors or properties, so some are refused.
        case.call_and_validate(headers=authorization, excluded_checks=[positive_data_acceptance])

    for operation in document.get_all_operations():
        with subtests.test(operation.ok().label):
            send(operation.ok())


@pytest.mark.parametrize("operation", FINDING)
def test_replies_with_results_are_as_documented(document, authorization, served, operation):
    served.add_many([{"id": "old", "content": "The contract ends.", "thread": "t"}, RECORD])
    found = document.find_operation_by_id(operation)
    path = {"namespace": served.namespace} | ({"id": "a"} if "{id}" in found.path else {})
    body = {} if FINDING[operation] is None else {"body": FINDING[operation]}
    reply = found.Case(path_parameters=path, **body).call_and_validate(headers=authorization)
    assert reply.status_code == 200
    assert reply.json().get("results") != []
    shape = found.definition.raw["responses"]["200"]["content"]["application/json"]["schema"]
    components = {"schemas": closed(document.raw_schema["components"]["schemas"])}
    jsonschema.validate(reply.json(), shape | {"components": components})


def closed(schemas):
    """A key that a reply has and the document lacks is then an error."""
    return {name: each | {"additionalProperties": False} for name, each in schemas.items()}


def test_a_generated_client_needs_no_default_and_gets_one_kind_of_reply(document):
    schemas = document.raw_schema["components"]["schemas"]
    assert schemas["SearchRequest"]["required"] == ["query"]
    assert schemas["SearchRequest"]["properties"]["limit"]["description"].endswith("default, 10.")
    assert '"default"' not in json.dumps(schemas)
    for operation in document.get_all_operations():
        for reply in operation.ok().definition.raw["responses"].values():
            assert "anyOf" not in json.dumps(reply)
