"""A foreign nanopublication as the words, author and time of a claim."""

import re
from contextlib import suppress
from datetime import datetime
from urllib.parse import unquote, unquote_plus

from prov_memory.errors import InvalidInputError
from prov_memory.model import limits
from prov_memory.model.names import is_iri
from prov_memory.model.times import instant
from prov_memory.rdf.foreign import Foreign
from prov_memory.rdf.terms import Literal, Term
from prov_memory.rdf.vocab import term

_PAV = "http://purl.org/pav/"
_AUTHORS = (term("prov:wasAttributedTo"), _PAV + "authoredBy", term("dct:creator"), _PAV + "createdBy")
_TIMES = (term("dct:created"), term("prov:generatedAtTime"), _PAV + "createdOn")
_LABELS = (term("rdfs:label"), "http://xmlns.com/foaf/0.1/name", "https://w3id.org/np/o/ntemplate/hasLabelFromApi")
_SENTENCE = "http://purl.org/aida/"
_LONGEST_LABEL = 200


def words(nanopub: Foreign) -> str:
    """Its assertion, a line to a statement. Things go by the labels that it gives them, or the ends of their IRIs."""
    labels = {s: o.lexical for s, p, o, _ in _ordered(nanopub) if p in _LABELS and isinstance(o, Literal)}

    def said(node: Term) -> str:
        if isinstance(node, Literal):
            return node.lexical
        if node.startswith(_SENTENCE):
            return unquote_plus(node.removeprefix(_SENTENCE))
        return labels.get(node, "")[:_LONGEST_LABEL] or _ending(node)

    lines = [
        f"{_ending(s) if p in _LABELS else said(s)} {_verb(p)} {said(o)}"
        for s, p, o, graph in _ordered(nanopub)
        if graph == nanopub.assertion
    ]
    return "\n".join(lines)[: limits.TEXT]


def author(nanopub: Foreign) -> str:
    """Whom it names as its author, else itself. Only an IRI counts: a plain name could be that of somebody trusted."""
    named = (each for each in _about_itself(nanopub, _AUTHORS) if isinstance(each, str) and is_iri(each))
    return next(named, nanopub.iri)[: limits.NAME]


def created(nanopub: Foreign) -> datetime | None:
    """When it says that it was made."""
    for each in _about_itself(nanopub, _TIMES):
        with suppress(InvalidInputError):
            if isinstance(each, Literal):
                return instant(each.lexical, "created")
    return None


def _ordered(nanopub: Foreign) -> list[tuple[str, str, Term, str]]:
    """The same order from any file, so that one nanopublication always makes one claim."""
    return sorted(nanopub.quads, key=lambda quad: (quad[0], quad[1], str(quad[2])))


def _about_itself(nanopub: Foreign, predicates: tuple[str, ...]) -> list[Term]:
    own = [(p, o) for s, p, o, _ in _ordered(nanopub) if s in (nanopub.assertion, nanopub.iri)]
    return [o for wanted in predicates for p, o in own if p == wanted]


def _ending(iri: str) -> str:
    return unquote(re.split("[/#]", iri.rstrip("/#"))[-1])


def _verb(predicate: str) -> str:
    if predicate == term("rdf:type"):
        return "is a"
    return re.sub("(?<=[a-z])[A-Z](?=[a-z]|$)", lambda hump: " " + hump[0].lower(), _ending(predicate))
