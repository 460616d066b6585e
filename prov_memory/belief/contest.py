"""Who is defeated and who is disputed, within one group of claims."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from prov_memory.belief.rivalry import Party, Pool
from prov_memory.belief.status import Group
from prov_memory.model.enums import Action, Basis, Source, Status


class Win(NamedTuple):
    """Who defeats a claim, and by which rule."""

    winner: Party
    basis: Basis


class Dispute(NamedTuple):
    """An open conflict: its claims, oldest first, each with a claim on another side."""

    sides: dict[Party, Party]
    basis: Basis
    action: Action


class Contest:
    """The policy's verdict on a group.

    Defeat is not monotonic: a win needs a winner that is supported and fresh, which can depend on other wins. So
    two sets close in on each other, the claims that are surely defeated and those that may be, as in the well-founded
    semantics of logic programs. What stays between them is a cycle, or a winner that rests on its loser: a dispute.
    """

    def __init__(self, group: Group, parties: Iterable[Party]) -> None:
        self._group = group
        # A claim whose time is over takes no further part, except that a defeat stands while its winner does.
        self._parties = [
            party
            for party in parties
            if party.iri not in group.endings or (party.iri not in group.void and _was_defeated(party))
        ]
        current = [party for party in self._parties if party.iri not in group.endings]
        everyone = {party.iri for party in current}
        wins = self._well_founded(set(self._beaten(current, everyone)))
        supported = group.supported(wins)
        self.defeats = {
            party: wins[party.iri] for party in self._parties if party.iri in wins and party.iri in supported
        }
        self.disputes = self._disputes(self._alive(wins))

    def _well_founded(self, maybe: set[str]) -> dict[str, Win]:
        wins: dict[str, Win] = {}
        while maybe:
            sure = set(wins)
            fewest, most = self._alive(maybe), self._alive(sure)
            wins = self._beaten(fewest, self._group.fresh(maybe | _with_rivals(most)))
            possible = set(self._beaten(most, self._group.fresh(sure | _with_rivals(fewest))))
            if set(wins) == sure and possible == maybe:
                return wins
            maybe = possible
        return {}

    def _alive(self, defeated: Collection[str]) -> list[Party]:
        alive = self._group.supported(defeated).difference(defeated, self._group.endings)
        return [party for party in self._parties if party.iri in alive]

    def _beaten(self, alive: list[Party], fresh: Collection[str]) -> dict[str, Win]:
        """The claims that would be defeated, were these the ones that are alive and fresh."""
        wins = self._by_ruling({party.iri: party for party in alive})
        strong = [party for party in alive if party.iri in fresh and party.source is not Source.MODEL]
        pools: dict[int | None, Pool] = {}
        for loser in self._parties if strong else ():
            rank = None if loser.guess or loser.moved else loser.rank
            if rank not in pools:
                pools[rank] = Pool(party for party in strong if rank is None or party.rank > rank)
            for winner in () if loser.iri in wins else pools[rank].rivals(loser):
                if basis := winner.beats(loser):
                    wins[loser.iri] = Win(winner, basis)
                    break
        return wins

    def _by_ruling(self, alive: dict[str, Party]) -> dict[str, Win]:
        """A ruling is a person's word, so it stands even for a stale winner, and against the same guess made again."""
        wins, rejected = {}, {}
        for loser in self._parties:
            for winner in (alive[iri] for iri in loser.rulings if iri in alive):
                if winner.ruled_over(loser) and winner.rivals(loser):
                    wins[loser.iri] = rejected[loser.slot, loser.value] = Win(winner, Basis.RULING)
        for party in self._parties if rejected else ():
            win = rejected.get((party.slot, party.value)) if party.slot else None
            bare = party.guess and not party.node.grounds and not party.node.premises
            if win and bare and win.winner.source is Source.MODEL and win.winner.rivals(party):
                wins.setdefault(party.iri, win)
        return wins

    def _disputes(self, alive: list[Party]) -> list[Dispute]:
        everyone, unvisited = Pool(alive), Pool(alive)
        would_lose = self._beaten(alive, everyone.parties)
        disputes = []
        for first in alive:
            if first.iri not in unvisited.parties:
                continue
            unvisited.remove(first)
            members = [first]
            for member in members:
                for rival in dict.fromkeys(unvisited.rivals(member)):
                    unvisited.remove(rival)
                    members.append(rival)
            if len(members) > 1:
                members.sort(key=lambda party: party.node.envelope.order)
                basis = Basis.WEAK_WINNER if any(member.iri in would_lose for member in members) else Basis.TIE
                disputes.append(Dispute({m: next(everyone.rivals(m)) for m in members}, basis, _action(members)))
        return disputes


def _was_defeated(party: Party) -> bool:
    standing = party.node.state.standing
    return standing is not None and standing.result is Status.DEFEATED


def _with_rivals(parties: list[Party]) -> set[str]:
    pool = Pool(parties)
    return {party.iri for party in parties if any(pool.rivals(party))}


def _action(parties: list[Party]) -> Action:
    if any(party.source is not Source.TOOL and not party.guess for party in parties):
        return Action.ASK
    return Action.RERUN if any(party.source is Source.TOOL for party in parties) else Action.DROP
