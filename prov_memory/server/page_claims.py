"""What the review page reads to find claims and to show one."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from fastapi import APIRouter, Response

from prov_memory.errors import NotFoundError
from prov_memory.model.claim import Claim
from prov_memory.model.enums import Kind, Problem, Source, Status, Verb, member, offered
from prov_memory.model.filters import Filters
from prov_memory.model.times import optional_instant
from prov_memory.server import calls
from prov_memory.server.access import Caller, Scoped
from prov_memory.server.page_lists import PAGE, cut, offset
from prov_memory.server.page_scope import Viewer
from prov_memory.server.replies import as_json
from prov_memory.writing.feedback import TAKES

_PREMISES, _DEPENDENTS = 30, 12  # the most that a graph draws
_ENDED = (Status.ERASED, Status.CORRECTED, Status.RETRACTED, Status.SUPERSEDED)
_FINAL = (Verb.REMEMBER, Verb.CHECK, Verb.LOAD, Verb.ERASE)

router = APIRouter()


@router.get("/terms")
def terms(memory: Scoped) -> Response:
    """The choices in the page's forms, and the statuses and events for which it offers no button."""
    return as_json(
        {
            "sources": list(Source),
            "kinds": offered(Kind),
            "statuses": list(reversed(Status)),
            "ended": _ENDED,
            "final": _FINAL,
            "problems": {problem: TAKES.get(problem, ()) for problem in Problem},
        }
    )


@router.get("/search")
def search(
    memory: Viewer,
    q: str | None = None,
    sources: str | None = None,
    kinds: str | None = None,
    status: str | None = None,
    as_of: str | None = None,
    cursor: str | None = None,
) -> Response:
    """A page of a recall; or, given a status or `any`, of the claims that have it."""
    filters: Filters = {"sources": sources.split(",") if sources else None, "kinds": kinds, "as_of": as_of}
    if status:
        statuses = None if status == "any" else [member(Status, status, "status")]
        return as_json(calls.claims(memory, statuses, cursor, PAGE, **filters))
    return as_json(cut(memory.recall(q, limit=offset(cursor) + PAGE + 1, **filters), cursor))


@router.get("/lineage")
def lineage(memory: Scoped, id: str, as_of: str | None = None) -> Response:
    """The nearest claims that a claim rests on and the first that rest on it, and the number of the others."""
    above, below = memory.why(id).claims, memory.dependents(id)
    premises, dependents = _as_of(memory, above, as_of), _as_of(memory, below, as_of)
    drawn = {"premises": list(islice(premises, _PREMISES)), "dependents": list(islice(dependents, _DEPENDENTS))}
    moment = optional_instant(as_of, "as_of")
    known = sum(moment is None or each.recorded_at <= moment for each in (*above, *below))
    return as_json({**drawn, "left_out": known - sum(map(len, drawn.values()))})


def _as_of(memory: Caller, claims: Iterable[Claim], as_of: str | None) -> Iterator[Claim]:
    for claim in claims:
        with suppress(NotFoundError):  # it was not yet known
            yield memory.get(claim, as_of=as_of) if as_of else claim


@router.get("/history")
def history(memory: Scoped, id: str, as_of: str | None = None, cursor: str | None = None) -> Response:
    """A page of a claim's history."""
    moment = optional_instant(as_of, "as_of")
    return as_json(cut([event for event in memory.history(id) if moment is None or event.at <= moment], cursor))
