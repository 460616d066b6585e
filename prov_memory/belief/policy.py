"""Deciding outcomes at write time: make what is on record equal to what the policy says."""

from collections.abc import Callable, Iterable

from prov_memory.belief.contest import Contest
from prov_memory.belief.fold import Fold
from prov_memory.belief.node import Node, Standing
from prov_memory.belief.ordering import upstream_first
from prov_memory.belief.rivalry import Party, single_valued_slot
from prov_memory.belief.status import Group, ending
from prov_memory.belief.succession import successions
from prov_memory.model.enums import Action, Basis, Status
from prov_memory.model.records import Body, Clash, Outcome, in_parts

Recorder = Callable[[Body, str], str]
"""Mints a record in a scope, applies it to the fold and gives its IRI."""

_SLOT = "slot "  # a slot is a vertex of its own, so that n rivals need 2n edges and not n squared


class Policy:
    """Settles one step of the fold, recording each outcome that changes."""

    def __init__(self, fold: Fold, record: Recorder) -> None:
        self._fold, self._record = fold, record
        self._slots: dict[str, str | None] = {}
        self._reached: set[str] = set()
        self._open: set[str] = set()

    def settle(self) -> None:
        """Decide and settle all that the step's records can have changed, upstream first, and save."""
        fold = self._fold
        self._record_changes((n, None, s) for n, s in list(successions(fold)) if s != n.state.succession)
        many = {node.slot for node in fold.touched.values() if not self._slot(node)}
        roots = [*fold.touched, *(_SLOT + slot for slot in fold.slots if slot not in many)]
        components = upstream_first(roots, self._successors)
        self._reached = {key for component in components for key in component}
        for component in components:
            group = fold.group(key for key in component if not key.startswith(_SLOT))
            if len(group.nodes) > 1 or any(node.state.standing for node in group.nodes.values()):
                self._judge(group)
            group.settle()
        fold.save()

    def _slot(self, node: Node) -> str | None:
        if node.iri not in self._slots:
            self._slots[node.iri] = single_valued_slot(self._fold, node)
        return self._slots[node.iri]

    def _successors(self, key: str) -> list[str]:
        fold = self._fold
        if key.startswith(_SLOT):
            return self._contenders(key.removeprefix(_SLOT))
        node = fold.node(key)
        if node is None:
            return []
        slot = self._slot(node)
        opposed = [other.iri for other in fold.nodes(fold.opposed(node)) if other.scope == node.scope]
        return [*fold.dependents(key), *opposed, *([_SLOT + slot] if slot else ())]

    def _contenders(self, slot: str) -> list[str]:
        """The claims of a slot, if there is anything to decide between them."""
        fold = self._fold
        nodes = [node for node in fold.in_slot(slot, fold.now) if node.state.standing or not ending(node, fold.now)]
        values = {node.claim.value.key for node in nodes if node.claim.value}
        contested = len(values) > 1 or any(node.state.standing for node in nodes)
        return [node.iri for node in nodes] if contested else []

    def _judge(self, group: Group) -> None:
        nodes = sorted(group.nodes.values(), key=lambda node: node.envelope.order)
        contest = Contest(group, [Party(self._fold, node, self._slot(node)) for node in nodes])
        wanted: dict[str, Standing] = {}
        conflicts = {node.iri: node.state.standing.conflict for node in nodes if node.state.standing}
        for dispute in contest.disputes:
            conflict = self._conflict_for([party.node for party in dispute.sides])
            for party, rival in dispute.sides.items():
                wanted[party.iri] = Standing(Status.DISPUTED, dispute.basis, rival.iri, conflict, dispute.action)
                conflicts[party.iri] = conflict
        for loser, (winner, _) in contest.defeats.items():
            if known := conflicts.get(loser.iri):
                conflicts.setdefault(winner.iri, known)
        for loser, (winner, basis) in contest.defeats.items():
            if not conflicts.get(loser.iri) and not conflicts.get(winner.iri):
                conflicts[winner.iri] = self._new_conflict([winner.node, loser.node])
            won_in = conflicts.get(loser.iri) or conflicts[winner.iri]
            wanted[loser.iri] = Standing(Status.DEFEATED, basis, winner.iri, won_in, Action.DROP)
        changes = [(node, wanted.get(node.iri)) for node in nodes if wanted.get(node.iri) != node.state.standing]
        self._record_changes((node, (new or node.state.standing).conflict, new) for node, new in changes)  # type: ignore[union-attr]

    def _conflict_for(self, nodes: list[Node]) -> str:
        """The conflict that these claims were in, unless it goes on between other claims; else a new one."""
        for known in dict.fromkeys(node.state.standing.conflict for node in nodes if node.state.standing):
            if known and known not in self._open:
                elsewhere = set(self._fold.tables.contested(nodes[0].scope, known)) - self._reached
                if not any(node.state.status is Status.DISPUTED for node in self._fold.nodes(elsewhere)):
                    self._open.add(known)
                    return known
        return self._new_conflict(nodes)

    def _new_conflict(self, nodes: list[Node]) -> str:
        return self._record(Clash(parties=next(in_parts(node.iri for node in nodes))), nodes[0].scope)

    def _record_changes(self, changes: Iterable[tuple[Node, str | None, Standing | None]]) -> None:
        alike: dict[tuple[str, str | None, Standing | None], list[str]] = {}
        for node, conflict, standing in changes:
            alike.setdefault((node.scope, conflict, standing), []).append(node.iri)
        for (scope, conflict, standing), iris in alike.items():
            details = ("result", "basis", "other", "action", "ends_at")
            decided = {name: getattr(standing, name) for name in details} if standing else {}
            # A loss by rule can be reverted for one claim alone, so each has a record of its own.
            alone = standing and standing.result is not Status.DISPUTED and standing.basis is not Basis.RULING
            for claims in ((iri,) for iri in iris) if alone else in_parts(iris):
                self._record(Outcome(claims=claims, conflict=conflict, **decided), scope)
