"""A LangChain retriever over one namespace."""

import asyncio
from typing import Any

from langchain_core.callbacks import (
    AsyncCallbackManagerForRetrieverRun,
    CallbackManagerForRetrieverRun,
)
from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever

import tagwell


class TagwellRetriever(BaseRetriever):
    """Gives a search's hits as documents. `invoke` also takes `k` and any of search's filters.

    Args:
        memory: The namespace to search.
        k: The most documents to give.
        filters: Search's filters for every query, such as `{"where": ["org:Acme"]}`. One that is
            passed to `invoke` replaces the one of that name here.
    """

    memory: tagwell.Memory
    k: int = 4
    filters: dict[str, Any] = {}  # noqa: RUF012 (pydantic copies a default)

    def _get_relevant_documents(
        self, query: str, *, run_manager: CallbackManagerForRetrieverRun, **kwargs: Any
    ) -> list[Document]:
        return self._search(query, **kwargs)

    async def _aget_relevant_documents(
        self, query: str, *, run_manager: AsyncCallbackManagerForRetrieverRun, **kwargs: Any
    ) -> list[Document]:
        return await asyncio.to_thread(self._search, query, **kwargs)

    def _search(
        self, query: str, k: int | None = None, verbose: bool = False, **filters: Any
    ) -> list[Document]:
        """`verbose` is LangChain's own argument, which it passes on with the rest."""
        hits = self.memory.search(query, limit=self.k if k is None else k, **self.filters | filters)
        return [_document(hit) for hit in hits]


def _document(hit: tagwell.Hit) -> Document:
    metadata = hit.record.to_json() | {"score": hit.score}
    del metadata["content"]
    return Document(hit.record.content, id=hit.record.id, metadata=metadata)
