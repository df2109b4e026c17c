import asyncio

import pytest
from langchain_tests.integration_tests import RetrieversIntegrationTests

import tagwell
from tagwell_langgraph import TagwellRetriever


@pytest.fixture
def contracts(tmp_path):
    with tagwell.open(tmp_path / "memory.db") as memory:
        for org in ("Acme", "Globex", "Hooli", "Initech", "Umbrella"):
            memory.add(f"{org} renewed its contract.", id=org, properties={"org": org}, data=[org])
        yield memory


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.mark.anyio
class TestLangChainStandard(RetrieversIntegrationTests):
    retriever_constructor = TagwellRetriever
    retriever_query_example = "contract renewals"

    @pytest.fixture(autouse=True)
    def _with_records(self, contracts):
        self.memory = contracts

    @property
    def retriever_constructor_params(self):
        return {"memory": self.memory}


def test_a_document_has_its_records_fields_and_score(contracts):
    (document,) = TagwellRetriever(memory=contracts).invoke("Hooli")
    assert (document.id, document.page_content) == ("Hooli", "Hooli renewed its contract.")
    assert (document.metadata["properties"], document.metadata["data"]) == (
        ["org:Hooli"],
        ["Hooli"],
    )
    assert document.metadata["score"] > 0


def test_filters_come_from_the_retriever_or_the_call(contracts):
    retriever = TagwellRetriever(memory=contracts, filters={"filter": {"org": "Acme"}})
    assert [document.id for document in retriever.invoke("contract")] == ["Acme"]
    others = retriever.ainvoke("contract", k=9, filter={"org": {"$in": ["Globex", "Hooli"]}})
    assert {document.id for document in asyncio.run(others)} == {"Globex", "Hooli"}
