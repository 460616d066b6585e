"""The public handle."""

from collections.abc import Iterable, Mapping
from typing import Any, Unpack

from prov_memory.errors import InvalidInputError
from prov_memory.handle.base import Handle
from prov_memory.handle.checks import Checks
from prov_memory.handle.exports import Exports
from prov_memory.handle.handover import Handover
from prov_memory.handle.imports import Imports
from prov_memory.handle.models import Models
from prov_memory.handle.upkeep import Upkeep
from prov_memory.handle.verbs import Verbs
from prov_memory.model.claim import Claim
from prov_memory.model.draft import ClaimFields
from prov_memory.model.enums import Source
from prov_memory.model.progress import Progress
from prov_memory.model.result import Listing
from prov_memory.model.text import quoted
from prov_memory.writing.remember import prepare, remember


class Memory(Handle, Verbs, Checks, Handover, Models, Imports, Exports, Upkeep):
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
