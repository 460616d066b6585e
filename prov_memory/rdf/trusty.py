"""Trusty URIs, module RA: a nanopublication's name is the hash of its content."""

import base64
import hashlib
import re
from collections.abc import Iterable

from prov_memory.rdf.terms import Quad

PLACEHOLDER = " "
"""Stands for the code, in IRIs, while the code is being computed. No IRI can hold a space."""


CODE = re.compile(r"(?<![A-Za-z0-9_-])RA[A-Za-z0-9_-]{43}")
_LAST_CODE = re.compile(f"({CODE.pattern})[#/.]?$")


def code_in(iri: str) -> str | None:
    """The code that an IRI ends in, if it is a Trusty URI."""
    match = _LAST_CODE.search(iri)
    return match[1] if match else None


def code(quads: Iterable[Quad]) -> str:
    """The code of quads whose IRIs hold the placeholder."""
    return "RA" + base64.urlsafe_b64encode(hashlib.sha256(normalized(quads)).digest()).decode().rstrip("=")


def normalized(quads: Iterable[Quad]) -> bytes:
    """The text that is hashed, and signed."""
    rows = sorted(
        {
            (g, s, p, 0, o, 0, "")
            if isinstance(o, str)
            else (g, s, p, 1, o.lexical, 0, o.language.lower())
            if o.language
            else (g, s, p, 1, o.lexical, 1, o.datatype)
            for s, p, o, g in quads
        }
    )
    lines = []
    for graph, subject, predicate, is_literal, text, is_typed, tag in rows:
        if is_literal:
            text = f"{'^' if is_typed else '@'}{tag} " + text.replace("\\", "\\\\").replace("\n", "\\n")
        lines.append(f"{graph}\n{subject}\n{predicate}\n{text}\n")
    return "".join(lines).encode()


def substituted(quads: Iterable[Quad], old: str, new: str) -> list[Quad]:
    """Quads with `old` replaced by `new` in every IRI, and in no literal."""
    return [
        (
            s.replace(old, new),
            p.replace(old, new),
            o.replace(old, new) if isinstance(o, str) else o,
            g.replace(old, new),
        )
        for s, p, o, g in quads
    ]


def holds(quads: Iterable[Quad], claimed: str) -> bool:
    """Whether `claimed` is the code of these quads."""
    return code(substituted(quads, claimed, PLACEHOLDER)) == claimed
