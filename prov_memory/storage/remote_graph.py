"""Changing a remote graph so that a request may fail half way, come twice or come late.

A feeder first marks the stored position with a lease, and each of its operations has effect only while that mark is
there. So a request that was given up changes nothing once another has begun. Before it touches the view, it lists
what it will touch in a journal, a named graph, by which an erasure finds what a half-applied batch has left.
"""

import secrets
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from prov_memory.errors import StoreError
from prov_memory.rdf.sparql import spelt
from prov_memory.rdf.terms import Literal
from prov_memory.rdf.vocab import PM, PREFIXES, term
from prov_memory.storage import updates
from prov_memory.storage.graph import Batch
from prov_memory.storage.remote_service import Service

REQUEST_BYTES = 2**19
"""A request is larger only if one statement is."""

_LEASED = " leased "
_MEMBER = PREFIXES["rdfs"] + "member"
_UNION = (
    "its default graph is the union of its named graphs, where a guess would show without its label; "
    "use a dataset with a default graph of its own"
)


class Patience(NamedTuple):
    """Seconds to wait for the position, for the turn at feeding, and for any other request."""

    position: float
    turn: float
    request: float


class OvertakenError(StoreError):
    """Another feeder, or a late request, has changed the position."""


def is_at_rest(position: str) -> bool:
    """Whether the graph holds all up to this position and nothing more."""
    return bool(position) and _LEASED not in position


def token_of(position: str) -> str:
    """The place in the feed up to which the graph is complete."""
    return position.partition(_LEASED)[0]


class RemoteGraph:
    """One store's data in a service that may hold other data too."""

    def __init__(self, service: Service, store: str, patience: Patience) -> None:
        self.service, self.store, self.patience = service, store, patience
        self._journal = f"{store}/journal"

    def position(self) -> str:
        """The stored position, or empty. Raises if the service is one that must not be fed."""
        rows = self.service.select(
            f"""{updates.PROLOGUE}SELECT ?store ?position WHERE {{ {{ ?store pm:ledgerPosition ?position }} UNION
  {{ SELECT ?leak WHERE {{ {{ <{self._journal}> ?p ?leak }} UNION
    {{ ?head <{term("np:hasAssertion")}> ?leak . ?leak pm:status ?status }} }} LIMIT 1 }} }}""",
            self.patience.position,
        )
        if any(store is None for store, _ in rows):
            raise self.service.failure(_UNION)
        if any(store != self.store for store, _ in rows):
            raise self.service.failure("it follows another store, whose claims would mix with these; use a new dataset")
        return max((position.lexical for _, position in rows if isinstance(position, Literal)), default="")

    def records(self) -> set[str]:
        """The nanopublications there that this store made, with each stand-in under its record's name."""
        query = f"""{updates.PROLOGUE}SELECT (COALESCE(?erased, ?np) AS ?record) WHERE {{
  GRAPH ?info {{ ?np pm:origin <{self.store}> OPTIONAL {{ ?np pm:standsFor ?erased }} }}
  FILTER (STR(?info) = CONCAT(STR(?np), "#pubinfo")) }}"""
        return {record for (record,) in self.service.select(query, self.patience.request) if isinstance(record, str)}

    def restart(self, position: str, withdrawals: Iterable[str], start: str) -> None:
        """Take out all that is ours, and stand at `start`. Nothing of the store is sent to a service that is unfit."""
        lease, journal = _lease(""), f"GRAPH <{self._journal}>"
        probe = f"{journal} {{ <{self._journal}> a rdfs:Resource }}"
        self._send([self._moving(position, lease), self._fenced(f"INSERT {{ {probe} }} WHERE {{ }}", lease)])
        try:
            self._require(lease)
        except StoreError:
            if not position:  # leave it as it was found
                undo = f"DELETE {{ {probe} . {self._at(lease)} }} WHERE {{ {self._at(lease)} }}"
                self.service.update(updates.PROLOGUE + undo, self.patience.position)
            raise
        leftovers = [
            f"DELETE {{ ?s ?p ?o }} WHERE {{ {journal} {{ ?s ?p ?o }} }}",
            updates.forgetting(f"{journal} {{ <{self._journal}> rdfs:member ?s }}"),
        ]
        self._change([], chain(leftovers, withdrawals), lease, start)

    def apply(self, position: str, batch: Batch) -> None:
        """Go on from `position` by a batch, which must not be exact unless the graph is at rest."""
        lease = _lease(token_of(position))
        own = {*batch.outdated, *(s for s, p, _ in batch.added if p.startswith(PM))}
        touched = [
            *((self._journal, _MEMBER, subject) for subject in own),
            *(triple for triple in (*batch.added, *batch.dropped) if triple[0] not in own),
        ]
        noted = updates.inserting([(*triple, self._journal) for triple in touched], REQUEST_BYTES // 2)
        changes = updates.changes(batch, REQUEST_BYTES // 2)
        self._change([self._moving(position, lease)], chain(noted, changes), lease, batch.position)

    def _change(self, first: list[str], operations: Iterable[str], lease: str, end: str) -> None:
        last = updates.emptying(updates.values("g", [self._journal]))
        fenced = (self._fenced(operation, lease) for operation in chain(operations, [last]))
        self._send(chain(first, fenced, [self._moving(lease, end)]))
        self._require(end)

    def _require(self, position: str) -> None:
        if self.position() != position:
            cause = "it did not keep an update; check that both URLs name one dataset, fed by no copy of this store"
            raise self.service.failure(cause, OvertakenError)

    def _at(self, position: str) -> str:
        return f"<{self.store}> pm:ledgerPosition {spelt(Literal(position))}"

    def _moving(self, old: str, new: str) -> str:
        anywhere = f"<{self.store}> pm:ledgerPosition ?old"
        if not old:
            return f"INSERT {{ {self._at(new)} }} WHERE {{ FILTER NOT EXISTS {{ {anywhere} }} }}"
        return f"DELETE {{ {anywhere} }} INSERT {{ {self._at(new)} }} WHERE {{ {self._at(old)} . {anywhere} }}"

    def _fenced(self, operation: str, lease: str) -> str:
        return f"{operation.removesuffix('}')} FILTER EXISTS {{ {self._at(lease)} }} }}"

    def _send(self, operations: Iterable[str]) -> None:
        for request in _requests(operations):
            self.service.update(request, self.patience.request)


def _lease(token: str) -> str:
    return token + _LEASED + secrets.token_hex(8)


def _requests(operations: Iterable[str]) -> Iterator[str]:
    room = REQUEST_BYTES - len(updates.PROLOGUE)
    for some in updates.packed(operations, room, lambda operation: len(operation.encode()) + len(updates.SEPARATOR)):
        yield updates.PROLOGUE + updates.SEPARATOR.join(some)
