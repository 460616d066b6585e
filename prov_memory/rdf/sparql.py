"""Getting a user's SPARQL ready to run: read-only, offline, and with parameters bound as terms."""

import re
from collections.abc import Mapping
from functools import lru_cache

from prov_memory.errors import InvalidInputError
from prov_memory.model.text import one_line, quoted
from prov_memory.rdf.terms import Term, written

_SERVICE = re.compile("service", re.IGNORECASE)
_ESCAPED_LETTER = re.compile(r"\\(?:u|U0000)00([4-7][0-9A-Fa-f])")
_VARIABLE = re.compile(r"\w+")
_TOKEN = re.compile(
    r'''"""(?:[^"\\]|\\.|"(?!""))*+"""|\'\'\'(?:[^'\\]|\\.|'(?!''))*+\'\'\'|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+\''''
    r"""|<[^<>"{}|^`\\\s]*+>|#[^\n]*+|[?$]?[\w:.-]++|[{}()]""",
    re.DOTALL,
)
_UPDATES = {"insert", "delete", "load", "clear", "drop", "create", "add", "move", "copy", "with"}


def prepared(query: str, bindings: Mapping[str, Term], prefixes: Mapping[str, str]) -> str:
    """The query to run. Raises if it would write, or call another service."""
    form, opening = _outline(query)
    if form in _UPDATES:
        raise InvalidInputError(
            "SPARQL here is read-only; use SELECT, ASK, CONSTRUCT or DESCRIBE, and write with remember"
        )
    _refuse_service(query, prefixes)
    if not bindings:
        return query
    for name in bindings:
        if not _VARIABLE.fullmatch(name) or not re.search(rf"[?$]{name}\b", query):
            raise InvalidInputError(f"the query has no variable {quoted(name)} to bind")
    if opening is None:
        raise InvalidInputError("bindings need a query with a WHERE { ... } pattern of its own")
    values = " ".join(f"VALUES ?{name} {{ {written(term)} }}" for name, term in bindings.items())
    return f"{query[:opening]} {values} {query[opening:]}"


def syntax_error(error: SyntaxError) -> InvalidInputError:
    """The parser's complaint, without its long list of what it expected."""
    return InvalidInputError(f"the query is not valid SPARQL: {one_line(error.msg)[:160]}")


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


def _refuse_service(query: str, prefixes: Mapping[str, str]) -> None:
    """Let the real parser decide: with the word misspelt everywhere, only a query that used the keyword breaks."""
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
