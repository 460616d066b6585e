"""The one place where status is computed.

A *group* is a set of claims that are evaluated together because they may rest on each other. Every claim outside it
that they rest on is settled already.
"""

from collections.abc import Callable, Collection, Iterable
from datetime import datetime
from itertools import groupby, islice

from prov_memory.belief import heritage
from prov_memory.belief.node import Flaw, Node, Support, earliest
from prov_memory.model import limits
from prov_memory.model.enums import ONCE_TRUE, ReceiptState, Source, Status, Verb
from prov_memory.model.text import folded
from prov_memory.model.values import Doubt

Lookup = Callable[[str], Node | None]


def reshape(node: Node, current_name: Callable[[str], str]) -> None:
    """Work out a claim's subject, context and validity from what it said and the marks on it."""
    state, claim = node.state, node.claim
    subject, state.context = claim.subject, claim.context
    state.valid_from, state.own_until = claim.valid_from, claim.valid_until
    withdrawn: set[str] = set()
    for mark in state.marks:
        if mark.applied:
            subject = mark.subject or subject
            state.context = _within(state.context, mark.context)
            state.valid_from = mark.valid_from or state.valid_from
            state.own_until = earliest(state.own_until, mark.valid_until)
            withdrawn.update(mark.withdraws)
    state.subject = subject and current_name(subject)
    if node.erased:
        state.subject = state.context = None
    for support in state.supports:
        support.withdrawn = support.iri in withdrawn


def _within(context: str | None, further: str | None) -> str | None:
    """A context, narrowed by a further one unless it names that already."""
    if not context or not further:
        return context or further
    return context if f", {folded(further)}," in f", {folded(context)}," else f"{context}, {further}"


def ending(node: Node, now: datetime) -> Status | None:
    """The status of a claim that was withdrawn, or whose time is over."""
    state, erased_at = node.state, node.envelope.erased_at
    if erased_at and erased_at <= now:
        return Status.ERASED
    if state.marks and node.marked(Verb.CORRECT):
        return Status.CORRECTED
    if state.marks and node.marked(Verb.RETRACT):
        return Status.RETRACTED
    replaced_at = _replaced_at(node)
    if replaced_at and replaced_at <= now:
        return Status.SUPERSEDED
    return Status.EXPIRED if state.own_until and state.own_until <= now else None


def _replaced_at(node: Node) -> datetime | None:
    if not node.state.marks and not node.state.succession:
        return None
    ends = [mark.valid_until for mark in node.marked(Verb.SUPERSEDE)]
    return earliest(*ends, node.state.succession.ends_at if node.state.succession else None)


def supports_left(node: Node, lookup: Lookup) -> list[Support]:
    """The justifications of a claim that still hold it up, stale ones included."""
    return [support for support in node.state.supports if not _fatal_flaw(support, lookup)]


def _fatal_flaw(support: Support, lookup: Lookup) -> Flaw | None:
    if support.withdrawn:
        return Flaw()
    for ground in support.grounds:
        if ground.state is ReceiptState.LOST:
            return Flaw(evidence=ground.iri)
    for iri in support.premises:
        premise = lookup(iri)
        if not (premise and premise.state.bears):
            return Flaw(premise=iri, status=premise.state.status if premise else None)
    return None


class Group:
    """Claims that are evaluated together."""

    def __init__(self, nodes: Iterable[Node], lookup: Lookup, now: datetime) -> None:
        self.nodes = {node.iri: node for node in nodes}
        self._lookup, self._now = lookup, now
        self.endings = {iri: status for iri, node in self.nodes.items() if (status := ending(node, now))}
        self.void = {iri for iri, status in self.endings.items() if status not in ONCE_TRUE}
        self.premises: dict[str, list[str]] = {}
        """The claims of the group that others in it rest on, with those others."""
        for iri, node in self.nodes.items():
            for premise in (p for support in node.state.supports for p in support.premises if p in self.nodes):
                self.premises.setdefault(premise, []).append(iri)

    def supported(self, defeated: Collection[str]) -> set[str]:
        """The claims that have a justification left, were these the defeated ones."""
        return self._holding(_stands, lambda node: node.state.bears, self.void.union(defeated))

    def fresh(self, contested: Collection[str]) -> set[str]:
        """The claims that have a justification that is not stale, were these the defeated and disputed ones."""
        return self._holding(
            self._is_fresh, lambda node: node.state.status is Status.ACTIVE, {*self.endings, *contested}
        )

    def settle(self) -> None:
        """Give every claim its status, with the outcomes that are on record."""
        results = {iri: node.state.standing.result for iri, node in self.nodes.items() if node.state.standing}
        defeated = {iri for iri, result in results.items() if result is Status.DEFEATED}
        supported, fresh = self.supported(defeated), self.fresh(results)
        for iri, node in self.nodes.items():
            state = node.state
            state.bears = iri in supported and iri not in defeated and iri not in self.void
            state.status = (
                self.endings.get(iri)
                or (results.get(iri) if iri in supported else Status.UNSUPPORTED)
                or (Status.ACTIVE if iri in fresh else Status.STALE)
            )
            times = (state.own_until, _replaced_at(node), *(support.until for support in state.supports))
            wakes = (node.envelope.erased_at, *(() if iri in self.void else times))
            state.wake_at = earliest(*(time for time in wakes if time and time > self._now))
            state.sources = state.doubts = ()
            heritage.forget(node)
        for iri, node in self.nodes.items():
            flawless = iri in fresh or iri in self.void  # no horizon wakes a void claim, so none may show in its state
            node.state.flaw = None if flawless else self._flaw(node, fatal=iri not in supported)
        self._inherit()

    def _holding(self, usable: Callable[[Support], bool], outer: Callable[[Node], bool], barred: set[str]) -> set[str]:
        """The least set closed under justification, so claims that only support each other are not in it."""
        ready: list[str] = []
        waiting: dict[str, list[tuple[str, set[str]]]] = {}
        for iri, node in self.nodes.items():
            for support in filter(usable, node.state.supports):
                if not support.premises:
                    ready.append(iri)
                    continue
                needs = {premise for premise in support.premises if premise in self.nodes}
                if all((found := self._lookup(p)) and outer(found) for p in support.premises if p not in needs):
                    for premise in needs:
                        waiting.setdefault(premise, []).append((iri, needs))
                    if not needs:
                        ready.append(iri)
        holding: set[str] = set()
        while ready:
            iri = ready.pop()
            holding.add(iri)
            for dependent, needs in () if iri in barred else waiting.pop(iri, ()):
                needs.discard(iri)
                if not needs:
                    ready.append(dependent)
        return holding

    def _is_fresh(self, support: Support) -> bool:
        if support.withdrawn or (support.until and support.until <= self._now):
            return False
        return all(ground.state is ReceiptState.HELD for ground in support.grounds)

    def _flaw(self, node: Node, *, fatal: bool) -> Flaw | None:
        if fatal:
            return _fatal_flaw(node.state.supports[0], self._lookup)
        for support in supports_left(node, self._lookup):
            for ground in support.grounds:
                if ground.state is ReceiptState.STALE:
                    return Flaw(evidence=ground.iri)
            if support.until and support.until <= self._now:
                return Flaw(horizon=support.until)
            for premise in self._premises(support.premises):
                if premise.state.status is not Status.ACTIVE:
                    return Flaw(premise=premise.iri, status=premise.state.status)
        return None

    def _premises(self, iris: Iterable[str]) -> list[Node]:
        return [node for iri in iris if (node := self._lookup(iri))]

    def _inherit(self) -> None:
        """Pass sources, doubts and horizons from premises to conclusions, until nothing more arrives."""
        nodes = list(self.nodes.values())
        circular = bool(self.premises)
        if circular:
            nodes.sort(key=lambda node: node.envelope.order)
        while True:
            changed = False
            for node in nodes:
                left = supports_left(node, self._lookup)
                inherited = self._sources(node, left), self._doubts(node)
                changed |= inherited != (node.state.sources, node.state.doubts)
                node.state.sources, node.state.doubts = inherited
                changed |= heritage.inherit(node, [(each, self._premises(each.premises)) for each in left])
            if not (circular and changed):
                return

    def _sources(self, node: Node, supports: list[Support]) -> tuple[str, ...]:
        if not node.state.status.is_live:
            return ()
        left = [support for support in supports if support.premises or support.grounds]
        if not left:
            return () if node.claim.source is Source.MODEL else (node.own_source,)
        sources = {ground.source for support in left for ground in support.grounds if ground.source}
        for support in left:
            sources.update(*(premise.state.sources for premise in self._premises(support.premises)))
        return tuple(sorted(sources)[: limits.SUPPORT])

    def _doubts(self, node: Node) -> tuple[Doubt, ...]:
        own = dict.fromkeys((*node.claim.doubts, *node.state.added_doubts))
        inherited = {
            doubt if premise.scope == node.scope else Doubt(doubt.reason)  # a note stays in its own scope
            for premise in self._premises(node.premises)
            for doubt in premise.state.doubts
        }
        by_reason = groupby(sorted(inherited, key=lambda d: (d.reason, d.note or "")), key=lambda d: d.reason)
        return tuple(own | dict.fromkeys(d for _, doubts in by_reason for d in islice(doubts, limits.DOUBTS)))


def _stands(support: Support) -> bool:
    return not support.withdrawn and all(ground.state is not ReceiptState.LOST for ground in support.grounds)
