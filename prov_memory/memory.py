"""The public handle."""

import copy
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Self, Unpack

from prov_memory.errors import InvalidInputError
from prov_memory.exchange.keys import KeyFile
from prov_memory.handle import locate
from prov_memory.handle.bulk import Bulk
from prov_memory.handle.checks import Checks
from prov_memory.handle.handover import Handover
from prov_memory.handle.models import Models
from prov_memory.handle.reads import Reads
from prov_memory.handle.upkeep import Upkeep
from prov_memory.handle.verbs import Verbs
from prov_memory.model import times
from prov_memory.model.claim import Claim
from prov_memory.model.draft import ClaimFields, name, several
from prov_memory.model.enums import Source
from prov_memory.model.evidence import PathName
from prov_memory.model.gate import AllScopes, Gate
from prov_memory.model.progress import Progress
from prov_memory.model.result import Listing
from prov_memory.model.text import quoted
from prov_memory.rdf.iris import valid_base
from prov_memory.writing.remember import prepare, remember
from prov_memory.writing.session import Session
from prov_memory.writing.store import Store
from prov_memory.writing.writer import Author


class Memory(Reads, Verbs, Checks, Handover, Models, Bulk, Upkeep):
    """A handle on a store. It writes to `scope`, and reads that scope and those in `reads`. Safe across threads.

    `path` is a folder, `":memory:"` or a PostgreSQL URL. By default it is `$PROV_MEMORY_STORE`, else the nearest
    `.prov-memory` upward, else the one of the repository's main worktree, else a new one; with `create=False`, a
    missing store is an error.
    `agent` is who writes, and `principal` the account that it writes for. File evidence is relative to `root`.
    `base` is the start of a new store's IRIs, and `clock` gives the time, for tests and simulations.
    `key`, by default `$PROV_MEMORY_KEY`, is a private key from `keygen` with which every write is signed.
    `semantic` adds search by meaning: True, an ONNX model's name or folder, or a function from texts to vectors.
    `graph`, by default `$PROV_MEMORY_GRAPH`, is the URL of a SPARQL 1.1 service that takes the local graph's place.
    """

    def __init__(
        self,
        path: PathName | None = None,
        *,
        agent: str | None = None,
        principal: str | None = None,
        scope: str = "default",
        reads: Iterable[str] | AllScopes = (),
        root: PathName | None = None,
        create: bool = True,
        base: str | None = None,
        key: PathName | None = None,
        semantic: bool | PathName | Callable[[list[str]], Any] | None = None,
        graph: str | None = None,
        clock: times.Clock = times.now,
    ) -> None:
        if not callable(clock):
            raise InvalidInputError(f"clock must be a function that gives the time, not {quoted(clock)}")
        author = _author("agent" if agent is None else agent, "user" if principal is None else principal, scope, reads)
        key = key if key is not None else os.environ.get("PROV_MEMORY_KEY") or None
        author = author if key is None else replace(author, signer=KeyFile(key))
        place, base = locate.store_place(path), None if base is None else valid_base(name(base, "base"))
        project = locate.project_root(root, place if isinstance(place, Path) else None)
        embedder = locate.embedder(semantic)
        store = Store(place, clock=clock, create=create, base=base, graph=locate.service(graph, place))
        if base not in (None, store.base):
            store.close()
            raise InvalidInputError(f"this store has the base {store.base}; a base can be chosen only for a new store")
        if embedder:
            store.search_by_meaning(embedder)
        self._session = Session(store, author, project)
        self._owns_store = True

    @property
    def path(self) -> Path | None:
        """The store's folder; None if it is in memory or in PostgreSQL."""
        return self._session.store.folder

    @property
    def base(self) -> str:
        """The start of the store's IRIs."""
        return self._session.store.base

    @property
    def root(self) -> Path:
        """The folder that file evidence is relative to."""
        return self._session.root

    @property
    def scope(self) -> str:
        """The scope that this handle writes to."""
        return self._session.gate.scope

    @property
    def agent(self) -> str:
        """Who writes through this handle."""
        return self._session.author.agent

    @property
    def principal(self) -> str:
        """The account that this handle writes for."""
        return self._session.gate.principal

    def scoped(
        self,
        scope: str,
        *,
        principal: str | None = None,
        agent: str | None = None,
        reads: Iterable[str] | AllScopes = (),
    ) -> Self:
        """A handle for another scope, cheap enough for each request. It works while this one is open."""
        handle = copy.copy(self)
        author = _author(
            self.agent if agent is None else agent, self.principal if principal is None else principal, scope, reads
        )
        author = replace(author, signer=self._session.author.signer)
        handle._session, handle._owns_store = replace(self._session, author=author), False
        return handle

    def remember(self, text: str, *, source: Source | str | None = None, **fields: Unpack[ClaimFields]) -> Claim:
        """Write a claim. `source` is its class, and is required: human, relayed, tool or model.

        When this returns, the claim is on disk and has met conflict detection. Writing the same claim again gives the
        one that is there, with any new evidence, premises and doubts added. Raises `InvalidInputError` or
        `NotFoundError`, and then writes nothing.
        """
        return remember(self._session, [prepare(self._session, {"text": text, "source": source, **fields})])[0]

    def remember_many(self, claims: Iterable[Mapping[str, Any]], *, progress: Progress | None = None) -> Listing[Claim]:
        """Write claims, each a dict of the arguments of `remember`, as one change: all of them or none."""
        if isinstance(claims, str | Mapping) or not isinstance(claims, Iterable):
            raise InvalidInputError(f"remember_many takes a list of dicts, not {quoted(claims)}")
        prepared = [prepare(self._session, fields, f"item {number}: ") for number, fields in enumerate(claims, 1)]
        return Listing(remember(self._session, prepared, progress))

    def close(self) -> None:
        """Let the graph catch up if it is free, and let go of the store. On a handle from `scoped`, it does nothing."""
        if self._owns_store:
            self._session.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        store = str(self.path or self._session.store.ledger.name)
        return f"Memory({store!r}, agent={self.agent!r}, principal={self.principal!r}, scope={self.scope!r})"


def _author(agent: object, principal: object, scope: object, reads: object) -> Author:
    own, scopes = name(scope, "scope"), None
    if not isinstance(reads, AllScopes):
        scopes = frozenset(
            {own, *(name(each, "a scope in reads") for each in several(reads, (str,), "reads", "scopes"))}
        )
    return Author(name(agent, "agent"), Gate(own, name(principal, "principal"), scopes))
