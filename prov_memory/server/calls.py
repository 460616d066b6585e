"""The calls whose form over HTTP is not that of `Memory`: they are paged, or must not be given a path."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, Unpack

from prov_memory.errors import InvalidInputError
from prov_memory.handover import resuming
from prov_memory.handover.unpacking import unpack_text
from prov_memory.ingest.claim_fields import many_claims
from prov_memory.ingest.report import IngestReport
from prov_memory.model.answers import Change
from prov_memory.model.capsule import Resumption
from prov_memory.model.claim import Claim
from prov_memory.model.enums import Source, Status
from prov_memory.model.filters import Filters
from prov_memory.model.library import Query
from prov_memory.model.result import Listing, Result
from prov_memory.rdf import resources
from prov_memory.recall.search import positive
from prov_memory.server.access import Caller

PAGE, LARGEST_PAGE = 100, 1_000


@dataclass(frozen=True)
class Standing(Result):
    """Who the caller is, and what it may do in the scope of this request."""

    principal: str
    agent: str
    scope: str
    scopes: list[str]
    all_scopes: bool
    classes: list[Source]
    any_author: bool
    files: bool
    erase: bool
    base: str


@dataclass(frozen=True)
class Claims(Result):
    """A page of claims. `next` is the `after` of the following page, if there is one."""

    items: list[Claim]
    next: str | None


@dataclass(frozen=True)
class Changes(Result):
    """A page of changes. `next` is the `after` of the following page, if there is one."""

    items: list[Change]
    next: str | None


def session(memory: Caller) -> Standing:
    """Who you are, the scopes that you may choose, and the classes that you may write."""
    rights = memory.rights
    return Standing(
        principal=memory.principal,
        agent=memory.agent,
        scope=memory.scope,
        scopes=memory.scopes(),
        all_scopes=memory.grant.all_scopes,
        classes=[each for each in Source if each in rights.classes],
        any_author=rights.any_author,
        files=rights.files,
        erase=rights.erase,
        base=memory.base,
    )


def scopes(memory: Caller, prefix: str = "") -> Listing[str]:
    """The scopes that you may choose."""
    return Listing(memory.scopes(prefix=prefix))


def queries(memory: Caller) -> Listing[Query]:
    """The shipped queries, which SPARQL runs by name."""
    return Listing(resources.library().values())


def claims(
    memory: Caller,
    status: Iterable[Status] | None = None,
    after: str | None = None,
    limit: int = PAGE,
    **filters: Unpack[Filters],
) -> Claims:
    """A page of the matching claims, oldest first, of any status unless `status` is given."""
    return Claims(*_page(memory.claims(status=status, after=after, **filters), limit))


def changes(memory: Caller, after: str | None = None, limit: int = PAGE) -> Changes:
    """A page of changes, oldest first. `after` is a change's id, or a time."""
    return Changes(*_page(memory.changes(after=after), limit))


def _page(items: Iterator[Any], limit: int) -> tuple[list[Any], str | None]:
    if positive(limit, "limit") > LARGEST_PAGE:
        raise InvalidInputError(f"limit is at most {LARGEST_PAGE:,}; follow next for more")
    found = list(islice(items, limit + 1))
    return found[:limit], found[limit - 1].id if len(found) > limit else None


def remember_many(memory: Caller, claims: list[dict[str, Any]]) -> Listing[Claim]:
    """Write claims, each with the arguments of `remember`, as one change: all of them or none."""
    return memory.remember_many(many_claims(claims) if isinstance(claims, list) else claims)


def ingest(
    memory: Caller,
    messages: list[Any] | dict[str, Any],
    format: str | None = None,
    conversation: str | None = None,
    user_is_human: bool = False,
) -> IngestReport:
    """Capture a transcript or import another memory's export, all or none. You need every class that it has."""
    if not isinstance(messages, list | dict):  # a string would be read as a path
        raise InvalidInputError("messages must be the transcript itself, as a list or an object; no file is read")
    memory.rights.require_writing()
    return memory.ingest(messages, format=format, conversation=conversation, user_is_human=user_is_human)


def resume(memory: Caller, capsule: dict[str, Any] | str) -> Resumption:
    """Take up a hand-over: a capsule, or free text. A string is never read as a path."""
    return resuming.resume(memory._session, unpack_text(capsule))
