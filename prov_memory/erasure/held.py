"""The loaded nanopublications that an erasure is asked for."""

from collections.abc import Collection, Iterator

from prov_memory.belief.holdings import holdings
from prov_memory.belief.tables import Link
from prov_memory.erasure.traces import Traces
from prov_memory.model.claim import ClaimRef
from prov_memory.model.records import Holding
from prov_memory.model.text import storable
from prov_memory.rdf import sealing
from prov_memory.rdf.terms import Literal
from prov_memory.recall.reader import Reader
from prov_memory.storage.tables import Tables


def held_as(reader: Reader, scope: str, address: ClaimRef) -> list[str]:
    """The holdings of a scope that an address names: by a nanopublication's IRI, or as a record."""
    if not isinstance(address, str):
        return []
    named = [entry for entry, _ in holdings(reader.tables, storable(address), Link.OCCUPIES)]
    entries = filter(None, [*named, reader.record(address)])
    return [entry.iri for entry in entries if isinstance(entry.body, Holding) and entry.envelope.scope == scope]


def held_about(tables: Tables, scope: str, names: Collection[str]) -> Iterator[str]:
    """The holdings of a scope whose nanopublications have one of these IRIs or names; without any, all of them."""
    traces = Traces()
    for name in names:
        traces.add_name(name)
    for entry, trig in tables.stored([scope]):
        if not isinstance(entry.body, Holding) or not entry.body.nanopub:
            continue
        terms = (term for each in sealing.held_in(trig, entry.iri) for s, _, o, _ in each.quads for term in (s, o))
        if not names or any(traces.found_in(t.lexical) if isinstance(t, Literal) else t in names for t in terms):
            yield entry.iri
