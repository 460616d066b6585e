"""An audit for a terminal or a prompt."""

from collections.abc import Iterable, Iterator

from prov_memory.handover import audit_wording as wording
from prov_memory.handover.audit_result import Audit, Drift, Guesses, HedgeLoss, NoHorizon
from prov_memory.model.answers import brief


def text(audit: Audit) -> str:
    """The whole report. Each claim takes one line, which starts with its label."""
    if not audit.total:
        return wording.overview(audit)
    sections = {
        wording.OVER_TIME: _drift(audit.over_time),
        wording.BY_LENGTH: _drift(audit.by_conversation_length),
        wording.HEDGE_LOSS: _hedge_loss(audit.hedge_loss),
        wording.NO_HORIZON: _no_horizon(audit.no_horizon, audit.live),
        wording.GUESSES: _guesses(audit.guesses),
    }
    return "\n\n".join([wording.overview(audit), *("\n  ".join([title, *lines]) for title, lines in sections.items())])


def _table(rows: wording.Table) -> Iterable[str]:
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    lines = ["  ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]) for row in rows]
    return lines if len(lines) > 1 else ()


def _drift(drift: Drift) -> Iterator[str]:
    yield wording.trend(drift)
    yield from _table(wording.shares(drift))


def _hedge_loss(loss: HedgeLoss) -> Iterator[str]:
    yield from wording.overstated(loss)
    yield from _table(wording.generations(loss))
    for rewrite in loss.worst:
        yield brief(rewrite.claim)
        yield f"  {wording.rewritten(rewrite)}"
    yield from wording.more(loss.overstated, len(loss.worst))


def _no_horizon(found: NoHorizon, live: int) -> Iterator[str]:
    yield wording.unbounded(found, live)
    yield from map(brief, found.claims)
    yield from wording.more(found.total, len(found.claims))


def _guesses(guesses: Guesses) -> Iterator[str]:
    yield wording.relied_on(guesses)
    for guess in guesses.top:
        yield brief(guess.claim)
        yield f"  {wording.weight(guess)}"
    yield from wording.more(guesses.total, len(guesses.top))
