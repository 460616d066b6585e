"""Comparing a remote graph, which may hold other data too, with one that was built from the ledger."""

import pyoxigraph as ox

from prov_memory.rdf import iris
from prov_memory.rdf.terms import Literal, Term, written
from prov_memory.storage import updates
from prov_memory.storage.graph import Graph, Solutions
from prov_memory.storage.remote_graph import RemoteGraph
from prov_memory.storage.tables import Tables

_Rows = list[tuple[Term | None, ...]]


def agrees(remote: RemoteGraph, fresh: Graph, tables: Tables) -> bool:
    """Whether it has all that `fresh` has, no more in those graphs, and no more in our terms about our subjects."""

    def here(query: str) -> _Rows:
        answer = fresh.query(updates.PROLOGUE + query, {})
        return answer.rows if isinstance(answer, Solutions) else []

    def compared(variable: str, pattern: str, exact: str) -> bool:
        names = (str(name) for (name,) in here(f"SELECT DISTINCT ?{variable} WHERE {{ {pattern} }}"))
        for some in updates.chunks(name for name in names if name != remote.store):
            query = f"SELECT ?s ?p ?o ?g ({exact} AS ?exact) WHERE {{ {updates.values(variable, some)} {pattern} }}"
            ours, theirs = here(query), remote.service.select(updates.PROLOGUE + query, remote.patience.request)
            mine = [row for row in theirs if isinstance(row[4], Literal) and row[4].lexical in ("true", "1")]
            if set(ours) != set(theirs) and not _respelt(mine) <= _respelt(ours) <= _respelt(theirs):
                return False
        return True

    known = {iris.nanopub_of(entry.iri) for entry, _ in tables.stored(None)}
    return (
        remote.records() <= known
        and compared("g", "GRAPH ?g { ?s ?p ?o }", "true")
        and compared("s", "?s ?p ?o", updates.ours("p"))
    )


def _respelt(rows: _Rows) -> set[str]:
    """Statements as Oxigraph spells them, since each store has its own way with numbers and times."""
    store = ox.Store()
    terms = ([each if _is_blank(each) else written(each) for each in row[:4] if each] for row in rows)
    store.load("".join(" ".join(map(str, row)) + " .\n" for row in terms), ox.RdfFormat.N_QUADS, lenient=True)
    return set(map(str, store))


def _is_blank(term: Term) -> bool:
    return isinstance(term, str) and term.startswith("_:")
