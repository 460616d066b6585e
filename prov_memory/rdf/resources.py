"""The ontology, shapes and queries: inside the package once installed, beside it in a checkout."""

from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent.parent


def folder(name: str) -> Path:
    """The folder `ontology`, `shapes` or `queries`."""
    installed = _PACKAGE / "data" / name
    return installed if installed.is_dir() else _PACKAGE.parent / name


@cache
def shapes() -> bytes:
    """All the shapes, as one Turtle document."""
    return b"\n".join(path.read_bytes() for path in sorted(folder("shapes").glob("*.ttl")))


@cache
def queries() -> dict[str, str]:
    """The text of each shipped query, by name."""
    return {path.stem: path.read_text("utf-8") for path in sorted(folder("queries").glob("*.rq"))}
