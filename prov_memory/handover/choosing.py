"""Which section a claim belongs in, and what a tight budget keeps."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import datetime
from itertools import groupby
from typing import NamedTuple

from prov_memory.belief.node import Node
from prov_memory.errors import InvalidInputError
from prov_memory.model import capsule
from prov_memory.model.claim import Claim
from prov_memory.model.enums import DoubtReason, Kind, Source, Status
from prov_memory.recall.reader import Reader

_RECENT_TURNS = 50
_LONG = 2_000
"""A text longer than this and than the whole budget does not keep all cheaper ones out with it."""
_UNSETTLED = {DoubtReason.REVISING, DoubtReason.CONFLICT}


class Item(NamedTuple):
    """A claim that could go into a capsule."""

    node: Node
    claim: Claim
    section: str


def items(reader: Reader, nodes: list[Node], noticed: Mapping[str, str]) -> Iterator[Item]:
    """Live claims with their sections, oldest first. Of captured turns, only the latest are offered."""
    old_turns = {node.iri for node in list(filter(_is_chatter, nodes))[:-_RECENT_TURNS]}
    for node in (node for node in nodes if node.iri not in old_turns):
        claim = reader.claim(node, notices=(noticed[node.iri],) if node.iri in noticed else ())
        section = "conversation" if _is_chatter(node) else _section(claim)
        yield Item(node, replace(claim, notices=claim.notices + _horizon(claim, node)), section)


def _is_chatter(node: Node) -> bool:
    return node.claim.is_capture and node.state.status is not Status.DISPUTED


def _horizon(claim: Claim, node: Node) -> tuple[str, ...]:
    """A label gives a stated horizon. In a capsule it also says when there is none."""
    if node.state.recheckable:
        return ("trust while its receipts hold",)
    if claim.possibly_laundered:
        return ("POSSIBLY LAUNDERED: no horizon, receipt or primary source",)
    return () if claim.horizon else ("no horizon",)


def _section(claim: Claim) -> str:
    doubts = {doubt.reason for doubt in claim.doubts}
    guess = claim.source is Source.MODEL and not claim.confirmed_by
    first_that_applies = {
        "conflicts": claim.status is Status.DISPUTED,
        "directions": claim.kind is Kind.DIRECTION,
        "commitments": claim.kind is Kind.COMMITMENT,
        "revising": claim.status is Status.STALE or claim.notices or claim.challenged_by or doubts & _UNSETTLED,
        "decisions": claim.kind is Kind.DECISION and (guess or doubts),
        "conditional": claim.horizon or DoubtReason.CONDITIONAL in doubts,
        "hypotheses": guess or doubts or (claim.kind is Kind.HYPOTHESIS and not claim.confirmed_by),
    }
    return next((section for section, applies in first_that_applies.items() if applies), "established")


def _cheapness(item: Item) -> int:
    """How readily a successor could do without a claim, or derive it again."""
    claim = item.claim
    dearest_first = (
        claim.kind is Kind.DIRECTION,
        item.section == "conflicts",
        item.section == "commitments",
        item.section != "conversation" and not claim.summarizes and (claim.doubts or item.section == "revising"),
        item.section != "conversation" and (claim.source.is_person or claim.kind is Kind.DECISION),
        item.section != "conversation" and not claim.summarizes and not item.node.state.recheckable,
        item.section != "conversation",
        True,
    )
    return [bool(applies) for applies in dearest_first].index(True)


def fitted(candidates: list[Item], live: int, budget: int | None, now: datetime) -> list[Item]:
    """The items that fit, in their order. Nothing is kept that is cheaper than something that was left out."""
    whole = len(capsule.title(now) + capsule.footer(live - len(candidates))) + _length(candidates)
    if budget is None or whole <= budget:
        return candidates
    fixed = len(capsule.title(now) + capsule.footer(live))
    room, sections, kept = budget - fixed, set(), set()
    tiers = [list(tier)[::-1] for _, tier in groupby(sorted(candidates, key=_cheapness), key=_cheapness)]  # new first
    for tier in tiers:
        for item in tier:
            size = len(capsule.bullet(item.claim)) if item.section in sections else _length([item])
            if size <= room:
                room -= size
                sections.add(item.section)
                kept.add(item.claim.iri)
        if any(item.claim.iri not in kept and len(item.claim.text) <= max(budget, _LONG) for item in tier):
            break
    if not kept:
        least = min(whole, fixed + min(_length([item]) for item in tiers[0])) if tiers else whole
        raise InvalidInputError(f"a budget of {budget:,} characters has no room for one claim; give at least {least:,}")
    return [item for item in candidates if item.claim.iri in kept]


def _length(some: list[Item]) -> int:
    headings = {capsule.heading(item.section) for item in some}
    return sum(map(len, headings)) + sum(len(capsule.bullet(item.claim)) for item in some)
