"""Optional dependencies."""

from collections.abc import Iterator
from contextlib import contextmanager

from prov_memory.errors import MissingExtraError


@contextmanager
def needing(extra: str, what: str) -> Iterator[None]:
    """Around the imports of an extra: if they fail, say how to install it."""
    try:
        yield
    except ImportError as error:
        raise MissingExtraError(
            f"{what} needs the {extra} extra ({error}); in the clone, run: pip install '.[{extra}]'"
        ) from error
