"""Finding what a handle's arguments name: the store, the project's folder and the embedding model."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

from prov_memory.errors import InvalidInputError
from prov_memory.exchange.files import path_of
from prov_memory.model.evidence import PathName
from prov_memory.model.store_files import FOLDER
from prov_memory.model.text import one_line
from prov_memory.receipts.git import main_worktree, worktree_root
from prov_memory.storage.remote_address import ServiceAddress

if TYPE_CHECKING:
    from prov_memory.semantic.embedder import Embedder

_SWITCHES = {"": False, "0": False, "false": False, "1": True, "true": True}
_AN_ADDRESS = re.compile(
    r"""://|^\s*+(?:postgres(?:ql)?(?:\+\w+)?(?::|//)|[^/\s:]++:(?:\d++/|[^/\s@]*+@))
    |(?:^|\s)(?:host|hostaddr|dbname|user|password|port|service)\s*=""",
    re.IGNORECASE | re.VERBOSE,
)
"""Another scheme, a mistyped URL, or libpq's keywords. As a folder it would be a store that nobody else sees."""


def store_folder(given: PathName | None) -> Path | None:
    """The store's folder, which may not exist yet. None for a store in memory or in PostgreSQL."""
    place = store_place(given)
    return place if isinstance(place, Path) else None


def store_place(given: PathName | None) -> Path | str | None:
    """The store's folder or its URL. None for a store in memory."""
    given = given if given is not None else os.environ.get("PROV_MEMORY_STORE") or None
    if given == ":memory:":
        return None
    if isinstance(given, str) and given.strip().startswith(("postgresql://", "postgres://")):
        return given.strip()
    if isinstance(given, str | os.PathLike) and _AN_ADDRESS.search(str(given)):
        raise InvalidInputError(  # it is not repeated, since it may hold a password
            'a store is a folder, ":memory:", or a string such as postgresql://user@host/database, with both slashes'
        )
    if given is not None:
        return path_of(given).resolve()
    here = Path.cwd()
    nearest = next((each for each in (here, *here.parents) if (each / FOLDER).is_dir()), None)
    return ((nearest or main_worktree(here) or worktree_root(here) or here) / FOLDER).resolve()


def service(given: object, store: Path | str | None) -> ServiceAddress | None:
    """The remote graph, or with "" none. The environment's is not for a store in memory, which would take it over."""
    if given is None:
        given = os.environ.get("PROV_MEMORY_GRAPH", "") if store else ""
    return None if isinstance(given, str) and not given.strip() else ServiceAddress(given)


def project_root(given: PathName | None, store: Path | None) -> Path:
    """The current worktree; else the project whose store this is, if we are inside it; else the current folder."""
    if given is not None:
        root = path_of(given).resolve()
        if not root.is_dir():
            raise InvalidInputError(f"root {one_line(str(root))} is not a folder; name the project's top folder")
        return root
    here = Path.cwd()
    inside = store is not None and store.name == FOLDER and here.is_relative_to(store.parent)
    return worktree_root(here) or (store.parent if store and inside else here)


def embedder(given: object) -> "Embedder | None":
    """The model for search by meaning, if any. By default it is what `$PROV_MEMORY_SEMANTIC` says."""
    given = os.environ.get("PROV_MEMORY_SEMANTIC", "") if given is None else given
    model = _SWITCHES.get(given.strip().lower(), given) if isinstance(given, str) else given
    if model is False:
        return None
    from prov_memory.semantic.embedder import Embedder

    return Embedder(model)
