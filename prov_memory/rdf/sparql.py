"""Getting a user's SPARQL ready to run: read-only, offline, and with parameters bound as terms."""

import re
from collections.abc import Mapping
from functools import lru_cache

from prov_memory.errors import InvalidInputError
from prov_memory.model import limits
from prov_memory.model.text import one_line, quoted
from prov_memory.rdf.terms import Term, written

_SERVICE = re.compile("service", re.IGNORECASE)
_ESCAPED_LETTER = re.compile(r"\\(?:u|U0000)00([4-7][0-9A-Fa-f])")
_VARIABLE = re.compile(r"[?$](\w+)")
# A string need not be closed, or each of its quotes would start another search for its end.
_STRING = r'"""(?:[^"\\]|\\.|"(?!""))*+(?:""")?|"(?:[^"\\\n]|\\.)*+"?'
_TOKEN = re.compile(
    "|".join((_STRING, _STRING.replace('"', "'"), r"""<[^<>"{}|^`\\\s]*+>|#[^\r\n]*+|\\.|[?$]?[\w:.-]++|[{}()\[\]]""")),
    re.DOTALL,
)
_UPDATES = {"insert", "delete", "load", "clear", "drop", "create", "add", "move", "copy", "with"}


def prepared(query: str, bindings: Mapping[str, Term]) -> str:
    """The query to run. Raises if it would write or nests too deeply. Whoever runs it calls `refuse_service`."""
    _refuse_nesting(query)
    form, opening = _outline(query)
    if form in _UPDATES:
        raise InvalidInputError(
            "SPARQL here is read-only; use SELECT, ASK, CONSTRUCT or DESCRIBE, and write with remember"
        )
    if not bindings:
        return query
    variables = set(_VARIABLE.findall(query))
    for name in bindings:
        if name not in variables:
            raise InvalidInputError(f"the query has no variable {quoted(name)} to bind")
    if opening is None:
        raise InvalidInputError("bindings need a query with a WHERE { ... } pattern of its own")
    values = " ".join(f"VALUES ?{name} {{ {written(term)} }}" for name, term in bindings.items())
    return f"{query[:opening]} {values} {query[opening:]}"


def syntax_error(error: SyntaxError) -> InvalidInputError:
    """The parser's complaint, without its long list of what it expected."""
    return InvalidInputError(f"the query is not valid SPARQL: {one_line(error.msg)[:160]}")


@lru_cache(maxsize=64)
def _refuse_nesting(query: str) -> None:
    depth = 0
    for token in _TOKEN.findall(query):
        depth += (token in "{([") - (token in "})]")
        if depth > limits.NESTING:
            raise InvalidInputError(f"the query's brackets nest more than {limits.NESTING} deep; flatten it")


@lru_cache(maxsize=64)
def _outline(query: str) -> tuple[str | None, int | None]:
    """The query's form, and the place just inside the brace that opens its pattern."""
    form, depth, skip = None, 0, 0
    for match in _TOKEN.finditer(query):
        token = match.group().lower()
        if form is None and (token in _UPDATES or token in ("select", "ask", "construct", "describe")):
            form, skip = token, int(token == "construct")  # its first braces hold the template
        elif token == "{" and depth == 0 and not skip:
            return form, match.end()
        elif token in "{(":
            depth += 1
        elif token in "})":
            depth -= 1
            skip = skip and depth
    return form, None


def refuse_service(query: str, prefixes: Mapping[str, str]) -> None:
    """Let the real parser decide: with the word misspelt everywhere, only a query that used the keyword breaks.

    Oxigraph cannot parse without evaluating, so this needs the same limits as the query itself.
    """
    import pyoxigraph as ox

    plain = _ESCAPED_LETTER.sub(lambda m: c if (c := chr(int(m[1], 16))).isalpha() else m[0], query)
    if not _SERVICE.search(plain):
        return
    try:
        ox.Store().query(_SERVICE.sub(lambda m: m[0][:-1] + "q", plain), prefixes=dict(prefixes))
    except SyntaxError as error:
        raise InvalidInputError(
            f"{syntax_error(error)}. SERVICE is refused too, since queries never reach the network"
        ) from None
    except RuntimeError:
        pass  # it parsed; whatever else is wrong will be reported when it runs
