"""Export: the ledger's own bytes, for the records that a reader may see."""

from collections.abc import Iterable, Iterator
from typing import IO, TYPE_CHECKING

from prov_memory.belief.node import Node
from prov_memory.belief.rules import rules_of
from prov_memory.belief.tables import Link
from prov_memory.errors import StoreError
from prov_memory.model import records
from prov_memory.model.filters import Selection
from prov_memory.model.progress import Progress, tracked
from prov_memory.rdf import formats
from prov_memory.rdf.terms import Triple
from prov_memory.recall import search
from prov_memory.recall.reader import Reader
from prov_memory.recall.view import describe, describe_trust
from prov_memory.storage.graph import ALTERED

if TYPE_CHECKING:
    import rdflib


def export(
    reader: Reader, output: IO[bytes], name: str, selection: Selection, *, state: bool, progress: Progress | None
) -> int:
    """Write the selected claims and all that decides their status, and give the number of nanopublications."""
    chosen = None if selection == Selection() else _deciding(reader, search.matching(reader, selection))
    count = 0

    def counted() -> Iterator[bytes]:
        nonlocal count
        for trig in tracked(_nanopubs(reader, chosen), progress, "Exporting"):
            count += 1
            yield trig

    try:
        formats.write(output, name, counted(), _view(reader, chosen) if state else ())
    except SyntaxError:
        raise StoreError(ALTERED) from None
    return count


def to_rdflib(reader: Reader) -> "rdflib.Dataset":
    """Every visible nanopublication, with the view as the default graph."""
    from prov_memory.rdf.to_rdflib import dataset_of

    quads = (quad for trig in _nanopubs(reader, None) for quad in formats.parse(trig))
    return dataset_of(quads, (triple for triples in _view(reader, None) for triple in triples))


def _nanopubs(reader: Reader, seqs: set[int] | None) -> Iterator[bytes]:
    return (trig for entry, trig in reader.tables.stored(reader.gate.scopes, seqs) if reader.shows(entry))


def _view(reader: Reader, seqs: set[int] | None) -> Iterator[list[Triple]]:
    nodes = search.matching(reader, Selection()) if seqs is None else reader.tables.nodes_at(seqs)
    scopes = set(reader.tables.scopes() if seqs is None else ())
    for node in nodes:
        scopes.add(node.scope)
        if reader.gate.sees(node.scope):
            yield describe(reader, node).triples
    yield from (describe_trust(reader, scope).triples for scope in sorted(scopes) if reader.gate.sees(scope))


def _deciding(reader: Reader, matching: Iterable[Node]) -> set[int]:
    """The places of these claims, their premises, the claims they dispute or lost to, and the records about them."""
    tables = reader.tables
    pending = [node.iri for node in matching]
    scopes, chosen = set(), set()
    while pending:
        iri = pending.pop()
        entry = None if iri in chosen else tables.entry(iri)
        chosen.add(iri)
        if entry is None or not reader.shows(entry):
            continue
        pending += [*tables.linked(iri, Link.NOTE), *tables.linked(iri, Link.REVERTS), *_cited(entry)]
        if isinstance(entry.body, records.Act):
            pending += tables.linked(entry.envelope.change, Link.NOTE)
        if node := tables.node(iri):
            pending += [*tables.linked(iri, Link.ABOUT), *node.premises, *(ground.iri for ground in node.grounds)]
            pending += [outcome.other for outcome in (node.state.standing, node.state.succession) if outcome]
            if node.scope not in scopes:
                scopes.add(node.scope)
                pending += tables.linked(rules_of(node.scope), Link.RULE)
    return {seq for iri in chosen if (seq := tables.seq(iri))}


def _cited(entry: records.Entry) -> Iterable[str]:
    if isinstance(entry.body, records.Outcome):
        return filter(None, [entry.body.conflict])
    return [iri for iri in entry.body.cites if iri.endswith("#evidence")] if isinstance(entry.body, records.Act) else ()
