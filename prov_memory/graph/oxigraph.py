"""The graph that answers SPARQL, and its Oxigraph implementation."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeVar

import pyoxigraph as ox

from prov_memory.errors import InvalidInputError, StoreError
from prov_memory.graph.worker import started, too_slow
from prov_memory.ledger.folder import make_folder
from prov_memory.model import limits
from prov_memory.model.strings import one_line
from prov_memory.rdf.sparql import refuse_service, syntax_error
from prov_memory.rdf.terms import Literal, Term, Triple, from_oxigraph, ntriples
from prov_memory.rdf.vocab import term

Row = TypeVar("Row", bound=tuple[Term | None, ...])

ALTERED = "a record in the ledger was altered or deleted; `prov-memory verify` says which"
_BULK_BYTES = 2**20
_POSITION = term("pm:ledgerPosition")


@dataclass
class Batch:
    """The changes that take a graph to a later `position` in the feed. Applying it twice does no harm."""

    store: str
    position: str
    nanopubs: list[bytes] = field(default_factory=list)
    outdated: list[str] = field(default_factory=list)
    """Subjects whose triples in the default graph are replaced."""
    dropped: list[Triple] = field(default_factory=list)
    added: list[Triple] = field(default_factory=list)


class Solutions(NamedTuple):
    """The answer to a SELECT query."""

    variables: tuple[str, ...]
    rows: list[tuple[Term | None, ...]]


Answer = Solutions | bool | list[Triple]


class Dataset(NamedTuple):
    """The graphs that a query runs over, instead of the store's and of those in its FROM clauses."""

    default: tuple[str, ...]
    named: tuple[str, ...]


class Graph(Protocol):
    """A triple store that follows the ledger."""

    def position(self, store: str) -> str | None:
        """The position of the last batch that was applied."""

    def apply(self, batch: Batch) -> None:
        """Apply a batch. Its position is never stored without its quads."""

    def clear(self) -> None:
        """Start again from nothing."""

    def query(self, text: str, prefixes: Mapping[str, str], seconds: float | None = None) -> Answer:
        """Run a query that `rdf.sparql.prepared` has passed, refusing SERVICE.

        A caller's query comes with `seconds`, and is limited in time, in memory and in the size of its answer.
        """

    def start(
        self, text: str, prefixes: Mapping[str, str], seconds: float | None, dataset: Dataset | None
    ) -> Callable[[], Answer]:
        """Begin `query` on the graph as it stands, and give the function that waits for the answer.

        The graph is free for other work meanwhile. Waiting raises `FilesGoneError` if the query must begin again.
        """

    def quads(self) -> Iterator[str]:
        """Every quad but the position, spelt as this store spells it."""


class Oxigraph:
    """An embedded Oxigraph, in a folder or in memory. The folder is locked until `close`."""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder
        self._is_blank = folder is None or not any(folder.glob("*"))
        """Whether nothing has ever been written to these files."""
        self._store = ox.Store(folder)
        self._logged = 0
        self._memory_positions: dict[str, str] = {}
        """A graph in memory keeps its position here. As a triple it would reveal when other scopes are written to."""

    def close(self) -> None:
        """Unlock the folder, by dropping the only reference to the Oxigraph store."""
        self._store, self._memory_positions = ox.Store(), {}

    def compact(self) -> None:
        """Merge the folder's files."""
        self._store.optimize()

    def reload(self) -> None:
        """Write the folder anew, in one bulk load. If that is cut short, the graph has no position and is rebuilt."""
        from tempfile import TemporaryFile

        positions = list(self._store.quads_for_pattern(None, ox.NamedNode(_POSITION), None, ox.DefaultGraph()))
        with TemporaryFile(dir=self._folder and self._folder.parent) as quads:  # nameless, so no crash leaves it
            for quad in positions:
                self._store.remove(quad)
            try:
                self._store.dump(quads, ox.RdfFormat.N_QUADS)
                quads.seek(0)
            finally:
                self._store.extend(positions)
            self.clear()
            self._store.bulk_load(quads, ox.RdfFormat.N_QUADS, lenient=True)
        self._store.extend(positions)

    def position(self, store: str) -> str | None:
        """See `Graph.position`."""
        positions = [str(getattr(quad.object, "value", "")) for quad in self._positions(store)]
        return max(positions, key=lambda token: (token.find(" "), token), default=self._memory_positions.get(store))

    def apply(self, batch: Batch) -> None:
        """See `Graph.apply`."""
        self._is_blank = False
        before = self._positions(batch.store)
        stale = [quad for subject in batch.outdated for quad in self._about(subject, None)]
        if stale or batch.dropped:
            gone = "".join(f"{quad.triple} .\n" for quad in stale) + ntriples(batch.dropped)
            self._store.update(f"DELETE DATA {{\n{gone}}}")
        position = ntriples([(batch.store, _POSITION, Literal(batch.position))] if self._folder else []).encode()
        quads = b"".join([*batch.nanopubs, ntriples(batch.added).encode()])
        large = self._folder and len(quads) > _BULK_BYTES
        try:
            if large:  # twice as fast, and it leaves neither a log on disk nor tables in memory; but it is not atomic
                self._store.bulk_load(quads, ox.RdfFormat.TRIG, lenient=True)
            self._store.load(position if large else quads + position, ox.RdfFormat.TRIG, lenient=True)
        except SyntaxError:
            raise StoreError(ALTERED) from None
        if not self._folder:
            self._memory_positions[batch.store] = batch.position
        for quad in before:
            if quad.object != ox.Literal(batch.position):
                self._store.remove(quad)
        self._logged += len(quads)
        if self._folder and self._logged > _BULK_BYTES:
            self._store.flush()
            self._logged = 0

    def clear(self) -> None:
        """See `Graph.clear`. The files go too, since Oxigraph leaves removed text in them."""
        import shutil

        if self._is_blank:  # making the files takes longer than a small graph's whole build
            return
        self.close()
        if self._folder:
            shutil.rmtree(self._folder)
            make_folder(self._folder, 0o700)
            self._store = ox.Store(self._folder)

    def query(self, text: str, prefixes: Mapping[str, str], seconds: float | None = None) -> Answer:
        """See `Graph.query`."""
        return self.start(text, prefixes, seconds, None)()

    def start(
        self, text: str, prefixes: Mapping[str, str], seconds: float | None, dataset: Dataset | None
    ) -> Callable[[], Answer]:
        """See `Graph.start`."""
        work = partial(self._evaluated, text, prefixes, seconds, dataset)
        if seconds is None:
            answer = work()
            return lambda: answer
        files = self._folder.glob("*.sst") if self._folder else ()
        return started(work, seconds=seconds, probe=lambda: self._positions(_POSITION), files=files)

    def _evaluated(
        self, text: str, prefixes: Mapping[str, str], seconds: float | None, dataset: Dataset | None
    ) -> Answer:
        refuse_service(text, prefixes)
        graphs: dict[str, Any] = {}
        if dataset:
            default, named = ([ox.NamedNode(iri) for iri in dict.fromkeys(iris)] for iris in dataset)
            graphs = {"default_graph": default, "named_graphs": named}
        try:
            return answer_of(self._store.query(text, prefixes=dict(prefixes), **graphs), seconds)
        except InvalidInputError as error:
            refusal = type(error)(str(error))
        except SyntaxError:
            refusal = syntax_error(text, prefixes)
        except RuntimeError as error:
            if "corrupt" in str(error).lower():
                raise OSError(str(error)) from None
            refusal = InvalidInputError(f"the query cannot be run: {one_line(str(error))[:200]}")
        raise refusal  # outside the handler, so that no traceback keeps the store open

    def quads(self) -> Iterator[str]:
        """See `Graph.quads`."""
        return (str(quad) for quad in self._store if quad.predicate.value != _POSITION)

    def _positions(self, store: str) -> list[ox.Quad]:
        return self._about(store, ox.NamedNode(_POSITION))

    def _about(self, subject: str, predicate: ox.NamedNode | None) -> list[ox.Quad]:
        return list(self._store.quads_for_pattern(ox.NamedNode(subject), predicate, None, ox.DefaultGraph()))


def answer_of(result: ox.QuerySolutions | ox.QueryBoolean | ox.QueryTriples, seconds: float | None) -> Answer:
    """What Oxigraph found or parsed, as plain values."""
    if isinstance(result, ox.QueryBoolean):
        return bool(result)
    if isinstance(result, ox.QueryTriples):
        return bounded(((str(term_of(t.subject)), t.predicate.value, term_of(t.object)) for t in result), seconds)
    variables = tuple(variable.value for variable in result.variables)
    columns = range(len(variables))
    rows = (tuple(None if row[i] is None else term_of(row[i]) for i in columns) for row in result)
    return Solutions(variables, bounded(rows, seconds))


def bounded(rows: Iterable[Row], seconds: float | None) -> list[Row]:
    """Collect an answer's rows, within the limits on size and time if `seconds` is given.

    On a system without worker processes, this check of the clock is all that stops a query.
    """
    if seconds is None:
        return list(rows)
    taken, values, characters, deadline = [], 0, 0, time.monotonic() + seconds
    for row in rows:
        taken.append(row)
        values += len(row) or 1
        characters += sum([len(each if isinstance(each, str) else each.lexical) for each in row if each])
        if values > limits.RESULT_VALUES or characters > limits.RESULT:
            raise InvalidInputError(
                f"the answer has more than {limits.RESULT_VALUES:,} values or {limits.RESULT:,} characters; "
                "page it with LIMIT and OFFSET, or use export"
            )
        if time.monotonic() > deadline:
            raise too_slow(seconds)
    return taken


def term_of(node: Any) -> Term:
    """A term of an answer, which may be a blank node or a triple."""
    if isinstance(node, ox.Triple):
        return Literal(str(node))
    return str(node) if isinstance(node, ox.BlankNode) else from_oxigraph(node)
