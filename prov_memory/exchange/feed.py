"""Keeping another triple store in step, by SPARQL Update.

An update cannot name what was erased, since it would then hold the erased words. So after an erasure it has the
follower look up, in its own copy, all that the view gave it, and delete that; then it sends everything again.
"""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import IO, Any, TypeVar

from prov_memory.exchange import cursors
from prov_memory.exchange.cursors import Place
from prov_memory.model.records import Erasure, Rule, Statement
from prov_memory.rdf import iris
from prov_memory.recall.graphs import batch_of
from prov_memory.recall.history import feed_place
from prov_memory.recall.reader import Reader
from prov_memory.storage import updates
from prov_memory.storage.graph import Batch
from prov_memory.storage.records import Fed

T = TypeVar("T")

_BATCH = 2_000
_GRAPHS = ("Head", "assertion", "provenance", "pubinfo")


def planned(reader: Reader, after: Any) -> Place | None:
    """Where a follower is, given a cursor, a change or a time. None if all that it has of ours must be replaced."""
    if after is None:
        return None
    if cursors.is_cursor(after):
        return cursors.place_of(reader, after)
    (n, _), place, later = feed_place(reader, after), Place(), []
    for row in _rows(reader, 0):
        if row.added and row.n > n:
            later.append(row.seq)
        elif row.added and reader.gate.sees(row.scope):
            place = Place(row.n, row.seq)
    entries = (entry for entry, _ in reader.tables.stored(None, later))
    return None if any(isinstance(e.body, Erasure) or e.envelope.stands_for for e in entries) else place


def write(reader: Reader, output: IO[bytes], start: Place | None) -> str:
    """Write one request, a part at a time, and give the next cursor. Its last line is a comment with that cursor."""
    place = start or Place()
    seen: set[int] = set()

    def changes() -> Iterator[str]:
        nonlocal place
        for rows in _chunks(row for row in _rows(reader, place.n) if reader.gate.sees(row.scope)):
            place = Place(rows[-1].n, max([place.seq, *(row.seq for row in rows)]))
            batch = batch_of(
                reader, [row for row in rows if row.added or row.seq not in seen], Batch("", ""), exact=False
            )
            seen.update(row.seq for row in rows if not row.added)
            if start is None:
                batch.outdated, batch.dropped = [], []
            yield from updates.operations(batch)

    operations = chain(_withdrawals(reader) if start is None else (), changes())
    output.write((updates.PROLOGUE + next(operations, "INSERT { } WHERE { }")).encode())
    for operation in operations:
        output.write((updates.SEPARATOR + operation).encode())
    cursor = cursors.cursor_of(reader, place)
    output.write(f"\n# {cursor}\n".encode())
    return cursor


def _rows(reader: Reader, after: int) -> Iterator[Fed]:
    while rows := reader.tables.feed(after, _BATCH):
        yield from rows
        after = rows[-1].n


def _chunks(items: Iterable[T]) -> Iterator[list[T]]:
    rest = iter(items)
    while chunk := list(islice(rest, _BATCH)):
        yield chunk


def _withdrawals(reader: Reader) -> Iterator[str]:
    """Take the whole view, and every erased record, out of the follower. Each step finds its way by what later go."""
    claims, rules, erased, bases = [], [], [], set()
    for entry, _ in reader.tables.stored(reader.gate.scopes):
        bases.add(iris.base_of(entry.iri))
        if isinstance(entry.body, Statement):
            claims.append(entry.iri)
        elif isinstance(entry.body, Rule):
            rules.append(entry.iri)
        if entry.envelope.stands_for:  # even if this reader is not shown the stand-in, it may have had the record
            erased.append(entry.envelope.stands_for)
    for some in _chunks(claims):
        yield f"""DELETE {{ ?s ?p ?o }} WHERE {{ {updates.values("claim", some)}
  ?claim pm:status pm:Active ; pm:source ?source ; pm:subject ?s ; pm:predicate ?p .
  GRAPH ?claim {{ ?named ?p ?o }} FILTER (?source != pm:Model) }}"""
        yield updates.forgetting(f"""{updates.values("claim", some)}
  ?claim pm:period|pm:edit|prov:hadPrimarySource ?s . ?s pm:heldStatus|pm:verb|pm:receiptState ?part .""")
    for some in _chunks([*claims, *rules]):
        yield updates.forgetting(updates.values("s", some))
    if bases:
        named = " || ".join(f'STRSTARTS(STR(?s), "{base}agent/")' for base in sorted(bases))
        yield f"""DELETE {{ ?s a prov:Agent ; rdfs:label ?name }} WHERE {{ ?s a prov:Agent ; rdfs:label ?name
  FILTER ({named}) FILTER NOT EXISTS {{ ?other ?link ?s FILTER {updates.ours("link")} }} }}"""
    for some in _chunks(erased):
        yield from _erasures(some)


def _erasures(nanopubs: list[str]) -> Iterator[str]:
    """The graphs that came with these records, their own, and those of any stand-in that the follower has for them."""
    assertions = updates.values("record", (f"{each}#assertion" for each in nanopubs))
    sealed = 'BIND (IRI(CONCAT("urn:prov-memory:sealed:", ?digest)) AS ?g)'
    yield updates.emptying(f"{assertions} GRAPH ?record {{ ?holding pm:digest ?digest }} {sealed}")
    yield updates.emptying(f"{assertions} GRAPH ?record {{ ?holding pm:holdsGraph ?g }}")
    yield updates.emptying(updates.values("g", (f"{each}#{name}" for each in nanopubs for name in _GRAPHS)))
    names = " ".join(f'"#{name}"' for name in _GRAPHS)
    yield updates.emptying(f"""{{ SELECT ?g WHERE {{ {updates.values("erased", nanopubs)}
  GRAPH ?info {{ ?standIn pm:standsFor ?erased }} VALUES ?name {{ {names} }}
  FILTER (STR(?info) = CONCAT(STR(?standIn), "#pubinfo")) BIND (IRI(CONCAT(STR(?standIn), ?name)) AS ?g) }} }}""")
