"""The ontology, shapes and queries: inside the package once installed, beside it in a checkout."""

import re
from functools import cache
from pathlib import Path

from prov_memory.model.library import Parameter, Query

_PACKAGE = Path(__file__).resolve().parent.parent
_PARAMETER = re.compile(r"\?(\w+) \(a (\w+)(, optional)?\)")


def folder(name: str) -> Path:
    """The folder `ontology`, `shapes` or `queries`."""
    installed = _PACKAGE / "data" / name
    return installed if installed.is_dir() else _PACKAGE.parent / name


@cache
def shapes() -> bytes:
    """All the shapes, as one Turtle document."""
    return b"\n".join(path.read_bytes() for path in sorted(folder("shapes").glob("*.ttl")))


@cache
def library() -> dict[str, Query]:
    """Each shipped query, by name. A file's first line is its question, and its second lists its parameters."""
    return {path.stem: _query(path.stem, path.read_text("utf-8")) for path in sorted(folder("queries").glob("*.rq"))}


def queries() -> dict[str, str]:
    """The text of each shipped query, by name."""
    return {name: query.text for name, query in library().items()}


def _query(name: str, text: str) -> Query:
    question, listed = text.splitlines()[:2]
    parameters = (Parameter(variable, kind, not optional) for variable, kind, optional in _PARAMETER.findall(listed))
    return Query(name, question.removeprefix("# "), tuple(parameters), text)
