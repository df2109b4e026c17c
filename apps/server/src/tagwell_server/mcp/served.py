"""A `Memory` with the little more that a server has to ask of it."""

from tagwell.contracts.hits import Snippet
from tagwell.contracts.tags import Link
from tagwell.contracts.times import now
from tagwell.memory import Memory
from tagwell.search.snippets import snippet
from tagwell.store.database import Location


class ServedMemory(Memory):
    def __init__(
        self, location: Location, *, profile: str | None, namespace: str, read_only: bool
    ) -> None:
        writable = not read_only
        super().__init__(
            location,
            profile=profile,
            namespace=namespace,
            read_only=read_only,
            create=writable,
            adopt=writable,
            background=writable,
        )
        self.read_only = read_only
        self.makes_links = any(Link in each.instance.kinds for each in self._pipeline.plugins)

    def snippet(self, content: str, query: str, phrases: list[str]) -> Snippet:
        """The stretch of `content` that best shows the query's words and the phrases."""
        parser = self._pipeline.parser
        weights = {term.term: term.weight for term in parser.query(query, now()).terms}
        return snippet(content, parser.terms_of, weights, phrases)
