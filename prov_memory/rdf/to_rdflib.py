"""Handing terms to rdflib without letting it respell them."""

from collections.abc import Iterable

import rdflib

from prov_memory.rdf.terms import STRING, Quad, Term, Triple
from prov_memory.rdf.vocab import PREFIXES


def node(term: Term) -> rdflib.term.Identifier:
    """A term as rdflib's. A string that starts with `_:` is a blank node, as a CONSTRUCT query can make."""
    if isinstance(term, str):
        return rdflib.BNode(term[2:]) if term.startswith("_:") else rdflib.URIRef(term)
    datatype = None if term.language or term.datatype == STRING else term.datatype
    return rdflib.Literal(term.lexical, lang=term.language, datatype=datatype, normalize=False)


def graph_of(statements: Iterable[Triple | Quad]) -> rdflib.Graph:
    """One graph with all the statements."""
    graph = rdflib.Graph()
    _bind(graph)
    for each in statements:
        graph.add((node(each[0]), node(each[1]), node(each[2])))
    return graph


def dataset_of(quads: Iterable[Quad], default: Iterable[Triple]) -> rdflib.Dataset:
    """A dataset with named graphs and a default graph."""
    dataset = rdflib.Dataset()
    _bind(dataset)
    for s, p, o, g in quads:
        dataset.graph(rdflib.URIRef(g)).add((node(s), node(p), node(o)))
    for s, p, o in default:
        dataset.add((node(s), node(p), node(o)))
    return dataset


def _bind(graph: rdflib.Graph) -> None:
    for prefix, namespace in PREFIXES.items():
        graph.bind(prefix, namespace, replace=True)
