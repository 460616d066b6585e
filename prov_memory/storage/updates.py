"""Changes to a graph as SPARQL 1.1 Update, for a triple store that may hold other data too."""

from collections.abc import Iterable, Iterator

from prov_memory.errors import InvalidInputError, StoreError
from prov_memory.rdf import formats
from prov_memory.rdf.sparql import spelt
from prov_memory.rdf.terms import Literal, Quad, Triple
from prov_memory.rdf.vocab import PM, PREFIXES, term
from prov_memory.storage.graph import ALTERED, Batch

PROLOGUE = "".join(f"PREFIX {prefix}: <{PREFIXES[prefix]}>\n" for prefix in ("pm", "prov", "rdfs"))
"""What must come before the operations."""
SEPARATOR = " ;\n"


def update_of(batch: Batch) -> str:
    """One request that applies a batch. Applying it twice does no harm."""
    return PROLOGUE + SEPARATOR.join(operations(batch))


def operations(batch: Batch) -> Iterator[str]:
    """The operations that apply a batch. The position is written with the quads, or if it is empty not at all."""
    if batch.outdated:
        yield forgetting(values("s", batch.outdated))
    if (
        batch.dropped
    ):  # not the DATA forms: on a dataset, rdflib fails on one and deletes from every graph with the other
        yield f"DELETE {{\n{_triples(batch.dropped)}}} WHERE {{ }}"
    position = [(batch.store, term("pm:ledgerPosition"), Literal(batch.position))] if batch.position else []
    if data := "".join([*map(_graphs, batch.nanopubs), _triples([*batch.added, *position])]):
        yield f"INSERT {{\n{data}}} WHERE {{ }}"
    if position:
        old = f"<{batch.store}> pm:ledgerPosition ?old"
        yield f"DELETE {{ {old} }} WHERE {{ {old} FILTER (?old != {spelt(Literal(batch.position))}) }}"


def values(variable: str, iris: Iterable[str]) -> str:
    """A pattern that binds a variable to each of some IRIs."""
    return f"VALUES ?{variable} {{\n" + "".join([f"<{iri}>\n" for iri in dict.fromkeys(iris)]) + "}"


def ours(variable: str) -> str:
    """An expression that tells whether a term is of the vocabularies that the view is written in."""
    return f'(STRSTARTS(STR(?{variable}), "{PM}") || STRSTARTS(STR(?{variable}), "{PREFIXES["prov"]}"))'


def forgetting(pattern: str) -> str:
    """Delete what the view says of each `?s` that a pattern finds. What others say of it in their own terms stays."""
    mine = f"{ours('p')} || ?p = rdfs:label || (?p = <{term('rdf:type')}> && {ours('o')})"
    return f"DELETE {{ ?s ?p ?o }} WHERE {{ {pattern} ?s ?p ?o FILTER ({mine}) }}"


def emptying(pattern: str) -> str:
    """Delete all that is in each graph `?g` that a pattern finds."""
    return f"DELETE {{ GRAPH ?g {{ ?s ?p ?o }} }} WHERE {{ {pattern} GRAPH ?g {{ ?s ?p ?o }} }}"


def _triples(statements: Iterable[Triple | Quad]) -> str:
    said: dict[str, list[str]] = {}
    for each in dict.fromkeys(statements):
        said.setdefault(each[0], []).append(f"<{each[1]}> {spelt(each[2])}")
    return "".join([f"<{subject}> " + " ;\n  ".join(pairs) + " .\n" for subject, pairs in said.items()])


def _graphs(trig: bytes) -> str:
    graphs: dict[str, list[Quad]] = {}
    try:
        for quad in formats.parse(trig):
            graphs.setdefault(quad[3], []).append(quad)
    except InvalidInputError:
        raise StoreError(ALTERED) from None
    return "".join([f"GRAPH <{name}> {{\n{_triples(quads)}}}\n" for name, quads in graphs.items()])
