"""One handle's use of an open store."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from prov_memory.model.answers import Recall
from prov_memory.model.enums import Source
from prov_memory.model.evidence import Evidence
from prov_memory.model.gate import Gate
from prov_memory.recall import search
from prov_memory.recall.reader import Reader
from prov_memory.receipts.observe import Observed, observe
from prov_memory.storage.tables import Tables
from prov_memory.writing.author import Author
from prov_memory.writing.store import Store

if TYPE_CHECKING:
    from prov_memory.storage.graph import Answer, Dataset
    from prov_memory.writing.writer import Writer


T = TypeVar("T")


@dataclass(frozen=True)
class Session:
    """A store, as one handle uses it."""

    store: Store
    author: Author
    root: Path

    @property
    def gate(self) -> Gate:
        """What the handle may see."""
        return self.author.gate

    @contextmanager
    def reading(self) -> Iterator[Reader]:
        """A snapshot, behind the handle's gate."""
        with self.store.reading(self.gate) as reader:
            yield reader

    def following(self) -> AbstractContextManager[Reader]:
        """A snapshot whose feed has all that was written, or that time has changed, before this call."""
        with self.reading():
            pass
        self.store.ledger.follow()
        return self.reading()

    def write(self, change: Callable[["Writer"], T]) -> T:
        """Make one change. It is on disk when this returns; after an error, nothing of it is.

        `change` may be run several times, so it must leave all else as it was.
        """

        def whole(tables: Tables) -> T:
            writer = self.store.begin(tables, self.author)
            result = change(writer)
            writer.finish()
            return result

        return self.store.transact(whole, [self.gate.scope])

    def recall(self, asked: search.Request) -> Recall:
        """Search, by meaning too if the store has a model. That runs before the snapshot is taken."""
        vectors = self.store.vectors
        compare = vectors.sought(asked.query, self.gate.scopes) if vectors and asked.query else None
        with self.reading() as reader:
            meaning = compare(reader.tables) if compare else None
            return search.recall(reader, asked, meaning, root=self.root, permissions=self.store.permissions)

    def observe(self, evidence: Iterable[Evidence], source: Source) -> list[Observed]:
        """Look at evidence. This can be slow, so it is done before the write begins."""
        confined, now = source is Source.MODEL, self.store.now()
        return [
            observe(each, root=self.root, permissions=self.store.permissions, confined=confined, now=now)
            for each in evidence
        ]

    def query(
        self,
        query: str,
        bindings: Mapping[str, object] | None,
        gate: Gate | None = None,
        seconds: float | None = None,
        dataset: "Dataset | None" = None,
    ) -> "Answer":
        """Run SPARQL behind the handle's gate; or behind another, if the caller gates the results itself."""
        with self.reading() as reader:
            from prov_memory.recall.queries import prepare

            text, prefixes = prepare(reader, query, bindings)
        return self.store.query(gate or self.gate, text, prefixes, seconds, dataset)
