"""Reading TriX. A document type is refused, so no entity is ever fetched or expanded."""

from collections.abc import Iterator
from typing import IO, Any
from xml.parsers import expat

import pyoxigraph as ox

from prov_memory.errors import InvalidInputError
from prov_memory.model import limits
from prov_memory.model.text import one_line

_NAMESPACE = "http://www.w3.org/2004/03/trix/trix-1/ "
_LANGUAGE = "http://www.w3.org/XML/1998/namespace lang"
_TERMS = ("uri", "id", "plainLiteral", "typedLiteral")
_CHILDREN = {
    "": ("TriX", "trix"),
    "TriX": ("graph",),
    "trix": ("graph",),
    "graph": ("uri", "id", "triple"),
    "triple": _TERMS,
}
_CHUNK = 2**18


def quads(source: IO[bytes]) -> Iterator[ox.Quad]:
    """The statements of a TriX document. Raises SyntaxError, as the other parsers do."""
    parser, document = expat.ParserCreate(namespace_separator=" "), _Document()
    parser.StartDoctypeDeclHandler = _refuse_doctype
    parser.StartElementHandler, parser.EndElementHandler = document.start, document.end
    parser.CharacterDataHandler = document.text.append
    while True:
        chunk = source.read(_CHUNK)
        document.waiting += len(chunk)
        try:
            if document.waiting > limits.TOKEN_BYTES:
                raise ValueError(f"a literal, IRI or comment has more than {limits.TOKEN_BYTES:,} bytes")
            parser.Parse(chunk, not chunk)
        except expat.ExpatError as error:
            raise SyntaxError(str(error)) from None
        except (ValueError, TypeError, LookupError) as error:
            raise SyntaxError(f"{one_line(str(error))}: line {parser.CurrentLineNumber}") from None
        yield from document.found
        document.found.clear()
        if not chunk:
            return


def _refuse_doctype(*_: object) -> None:
    raise InvalidInputError("it has a DOCTYPE, which could name other files or entities; remove that, or use TriG")


class _Document:
    def __init__(self) -> None:
        self.found: list[ox.Quad] = []
        self.text: list[str] = []
        self.waiting = 0
        """The bytes read since an element last ended."""
        self._open = [""]
        self._attributes: dict[str, str] = {}
        self._graph: Any = None
        self._terms: list[Any] = []

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        name = tag.removeprefix(_NAMESPACE)
        if name == tag or name not in _CHILDREN.get(self._open[-1], ()):
            raise ValueError(f"TriX has no element {tag.rpartition(' ')[2]!r} in this place and namespace")
        self._open.append(name)
        self._attributes = attributes
        self.text.clear()

    def end(self, _: str) -> None:
        name, self.waiting = self._open.pop(), 0
        if name == "graph":
            self._graph = None
        elif name == "triple":
            if len(self._terms) != 3:
                raise ValueError("a triple needs three terms")
            subject, predicate, value = self._terms
            self._graph = self._graph or ox.DefaultGraph()
            self.found.append(ox.Quad(subject, predicate, value, self._graph))
            self._terms.clear()
        elif self._open[-1] == "triple":
            self._terms.append(self._term(name))
        elif name in _TERMS:
            if self._graph is not None:
                raise ValueError("a graph has one name, before its triples")
            self._graph = self._term(name)

    def _term(self, name: str) -> ox.NamedNode | ox.BlankNode | ox.Literal:
        text = "".join(self.text)
        if name == "plainLiteral":
            return ox.Literal(text, language=self._attributes.get(_LANGUAGE) or None)
        if name == "typedLiteral":
            return ox.Literal(text, datatype=ox.NamedNode(self._attributes.get("datatype", "")))
        return ox.NamedNode(text.strip()) if name == "uri" else ox.BlankNode()
