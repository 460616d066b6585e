"""Claims and their states, inside one transaction."""

from collections.abc import Collection, Iterable
from datetime import datetime
from typing import Any, NamedTuple

import msgspec

from prov_memory.belief.node import Node, State, wording
from prov_memory.model.enums import LIVE, Source, Status
from prov_memory.model.filters import Selection
from prov_memory.model.names import name_key
from prov_memory.model.records import Statement
from prov_memory.model.terms import terms
from prov_memory.model.text import digest
from prov_memory.model.times import from_micros, micros
from prov_memory.rdf import iris
from prov_memory.rdf.terms import Triple
from prov_memory.storage.records import ENTRY
from prov_memory.storage.search import SearchTables
from prov_memory.storage.selecting import column_then, conditions, selected, tag_of
from prov_memory.storage.sql import ONE_OF, Many, within

_STATE = msgspec.json.Decoder(State)
_FOREVER = 2**62
_MOST_SOUGHT = 32
_NODES = "SELECT entry, state FROM claims JOIN entries USING (seq)"


class Candidate(NamedTuple):
    """What ranking knows of a claim."""

    place: int
    seq: int
    source: str
    status: str
    confidence: float | None
    by: str
    length: int
    asks: bool
    dated: bool


def _node(entry: bytes, state: bytes) -> Node:
    decoded = ENTRY.decode(entry)
    if not isinstance(decoded.body, Statement):
        raise msgspec.DecodeError("a claim's row points at another kind of record")
    return Node(decoded.iri, decoded.envelope, decoded.body, _STATE.decode(state), state)


def bare_triple(node: Node, subject: str | None) -> Triple | None:
    """The triple that a claim puts in the default graph while it is active and about `subject`. A guess has none."""
    claim = node.claim
    if subject and claim.predicate and claim.value and claim.source is not Source.MODEL:
        return iris.triple(node.iri, node.scope, subject, claim.predicate, claim.value)
    return None


class Tables(SearchTables):
    """All the tables of a ledger. It implements `BeliefTables`."""

    def node(self, iri: str) -> Node | None:
        """See `BeliefTables.node`."""
        return next(iter(self._nodes(f"{_NODES} WHERE seq = ?", [self.seq(iri)])), None)

    def node_as_of(self, iri: str, moment: datetime) -> Node | None:
        """A claim with the state that it had at a time, if the store had it then."""
        query, values = selected(Selection(as_of=moment), None)
        return next(iter(self._nodes(f"{query} AND c.seq = ?", [*values, self.seq(iri)])), None)

    def nodes_at(self, seqs: Collection[int]) -> list[Node]:
        """The claims among the records at these places."""
        return self._nodes(f"{_NODES} WHERE seq {ONE_OF} ORDER BY seq", [Many(seqs)])

    def states(self, iri: str) -> list[tuple[datetime, State]]:
        """Each state that a claim has had, with the time from which it had it."""
        query = "SELECT since, state FROM past WHERE seq = ?1 UNION ALL SELECT since, state FROM claims WHERE seq = ?1"
        rows = self.db.execute(query + " ORDER BY since", (self.seq(iri),))
        return [(from_micros(since), _STATE.decode(state)) for since, state in rows]

    def restated_at(self, moment: datetime) -> list[str]:
        """Claims whose status or subject was changed by the change at `moment`."""
        query = """SELECT DISTINCT iri FROM feed JOIN past p USING (seq) JOIN claims c USING (seq)
            JOIN entries USING (seq) LEFT JOIN past later ON later.seq = p.seq AND later.since = ?1
            WHERE at = ?1 AND p.until = ?1 AND (p.status != coalesce(later.status, c.status)
                OR coalesce(p.subject, '')
                    != coalesce(CASE WHEN later.seq IS NULL THEN c.subject END, later.subject, ''))"""
        return [iri for (iri,) in self.db.execute(query, (micros(moment),))]

    def save(self, node: Node, state: bytes, now: datetime) -> None:
        """See `BeliefTables.save`."""
        seq, at, claim, current = self.seq(node.iri), micros(now), node.claim, node.state
        ends = micros(end) if (end := node.end) else _FOREVER
        triple = bare_triple(node, current.subject) if current.status is Status.ACTIVE else None
        withdrawn = node.withdrawn
        changing = (
            *(node.identity, node.slot, _FOREVER if current.standing else None if withdrawn else ends),
            *(triple and digest(triple), current.standing and current.standing.conflict),
            *(current.wake_at and micros(current.wake_at), at, current.status.value, current.bears),
            *(current.subject and name_key(current.subject), micros(node.start), ends, state),
        )
        self._announce(seq, now, added=False)
        if node.saved:
            self._restate(node, seq, at, changing)
            return
        fixed = (
            *(seq, node.scope, claim.source.value, claim.kind.value, claim.method.value, name_key(claim.by)),
            *(node.envelope.agent, node.envelope.principal, claim.predicate and name_key(claim.predicate)),
            *(claim.conversation, claim.message, wording(node.scope, claim.text), claim.confidence, node.erased),
        )
        values = (*fixed, *self.add_terms(node, seq or 0), *changing)
        self.db.execute(f"INSERT INTO claims VALUES ({', '.join('?' * len(values))})", values)
        self.db.executemany("INSERT INTO tags VALUES (?, ?)", [(tag_of(*item), seq) for item in claim.metadata])

    def _restate(self, node: Node, seq: int | None, at: int, changing: tuple[Any, ...]) -> None:
        self.db.execute(
            """INSERT INTO past SELECT seq, since, status, bears, subject, starts, ends, state, ?1
                FROM claims WHERE seq = ?2 AND since < ?1""",
            (at, seq),
        )
        self.db.execute(
            """UPDATE claims SET identity = ?, slot = ?, slot_end = ?, triple = ?, conflict = ?, wake_at = ?, since = ?,
                status = ?, bears = ?, subject = ?, starts = ?, ends = ?, state = ? WHERE seq = ?""",
            (*changing, seq),
        )
        was = _STATE.decode(node.saved)
        if (was.subject, was.context) != (node.state.subject, node.state.context):
            (place,) = self.db.execute("SELECT place FROM claims WHERE seq = ?", (seq,)).fetchone()
            self.change_terms(node, place, was)

    def in_slot(self, slot: str, since: datetime | None) -> list[Node]:
        """See `BeliefTables.in_slot`."""
        query = f"{_NODES} WHERE slot = ? AND slot_end >= ? ORDER BY seq"
        return self._nodes(query, [slot, micros(since) if since else -_FOREVER])

    def about(self, scope: str, *, subject: str | None = None, predicate: str | None = None) -> list[str]:
        """See `BeliefTables.about`."""
        column = "subject" if subject else "predicate"
        return self._iris(f"claims.scope = ? AND {column} = ?", [scope, name_key(subject or predicate or "")])

    def contested(self, scope: str, conflict: str | None = None) -> list[str]:
        """See `BeliefTables.contested`."""
        if conflict:
            return self._iris("claims.scope = ? AND conflict = ?", [scope, conflict])
        return self._iris("claims.scope = ? AND conflict > ''", [scope])

    def next_wake(self) -> datetime | None:
        """See `BeliefTables.next_wake`."""
        (wake,) = self.db.execute("SELECT min(wake_at) FROM claims WHERE wake_at IS NOT NULL").fetchone()
        return None if wake is None else from_micros(wake)

    def waking(self, now: datetime) -> list[str]:
        """See `BeliefTables.waking`."""
        return self._iris("wake_at <= ?", [micros(now)])

    def same(self, identity: str) -> list[Node]:
        """The claims that a write with this identity would repeat, oldest first."""
        return self._nodes(f"{_NODES} WHERE identity = ? ORDER BY seq", [identity])

    def continued_by(self, scope: str, messages: list[str], prefix: str) -> str | None:
        """A conversation with the first of these turns, and either all of them or no others."""
        turns = """FROM claims o INDEXED BY claims_conversation
            WHERE o.conversation = c.conversation AND o.scope = ?1 AND o.message {} (SELECT value FROM json_each(?2))"""
        query = f"""SELECT conversation FROM claims c INDEXED BY claims_message
            WHERE scope = ?1 AND message = ?3 AND substr(conversation, 1, {len(prefix)}) = ?4
            AND (NOT EXISTS (SELECT 1 {turns.format("NOT IN")})
                OR (SELECT count(DISTINCT o.message) {turns.format("IN")}) = ?5)"""
        row = self.db.execute(query, (scope, Many(messages), messages[0], prefix, len(messages))).fetchone()
        return str(row[0]) if row else None

    def withdrawn_as(self, scope: str, text: str) -> list[Node]:
        """Corrected and retracted claims with these words."""
        query = f"{_NODES} WHERE wording = ? AND status IN ('corrected', 'retracted') ORDER BY seq"
        return self._nodes(query, [wording(scope, text)])

    def elsewhere(self, node: Node, scopes: Collection[str] | None) -> list[Node]:
        """Live claims in others of these scopes that give the same subject and predicate a value."""
        visible, values = within("+claims.scope", scopes)
        query = f"""{_NODES} WHERE subject = ? AND predicate = ? AND claims.scope != ? AND {visible}
            AND status IN ({_listed(LIVE)}) ORDER BY seq LIMIT 100"""
        names = [name_key(name or "") for name in (node.state.subject, node.claim.predicate)]
        return self._nodes(query, [*names, node.scope, *values])

    def asserts(self, triple: Triple, scopes: Collection[str] | None) -> bool:
        """Whether an active claim in these scopes, other than a guess, gives this triple."""
        visible, values = within("+scope", scopes)
        query = f"SELECT 1 FROM claims WHERE triple = ? AND {visible} LIMIT 1"
        return self.db.execute(query, (digest(triple), *values)).fetchone() is not None

    def page(self, selection: Selection, scopes: Collection[str] | None, after: int, limit: int) -> list[Node]:
        """The next matching claims, in the order in which they were written."""
        query, values = selected(selection, scopes)
        return self._nodes(f"{query} AND c.seq > ? ORDER BY c.seq LIMIT ?", [*values, after, limit])

    def newest(self, selection: Selection, scopes: Collection[str] | None, limit: int) -> list[Node]:
        """The latest matching claims, newest first."""
        query, values = selected(selection, scopes)
        return self._nodes(f"{query} ORDER BY c.seq DESC LIMIT ?", [*values, limit])

    def candidates(
        self, places: Collection[int], selection: Selection, scopes: Collection[str] | None
    ) -> dict[int, Candidate]:
        """The matching claims among those at these places of the search index."""
        joins, where, values = conditions(selection, scopes)
        query = f"""SELECT c.place, c.seq, c.source, {column_then("status", selection)}, c.confidence, c.asserter,
            c.length, c.asks, c.dated FROM claims c INDEXED BY claims_place {joins}
            WHERE {where} AND c.place {ONE_OF}"""
        return {row[0]: Candidate(*row) for row in self.db.execute(query, [*values, Many(places)])}

    def nodes_as_of(self, seqs: list[int], moment: datetime | None) -> list[Node]:
        """The claims at these places of the ledger, in this order, with the state that they had at a time or have."""
        query, values = selected(Selection(as_of=moment), None)
        nodes = self._nodes(f"{query} AND c.seq {ONE_OF} ORDER BY c.seq", [*values, Many(seqs)])
        found = dict(zip(sorted(seqs), nodes, strict=True))
        return [found[seq] for seq in seqs]

    def containing(self, text: str, selection: Selection, scopes: Collection[str] | None, limit: int) -> list[Node]:
        """The newest matching claims that may have these words, since they have all of their terms."""
        sought = list(dict.fromkeys(terms(text)))[:_MOST_SOUGHT]
        if not sought:
            return self.newest(selection, scopes, limit)
        places = set.intersection(*(set(self.places(term, scopes)) for term in sought))
        seqs = sorted((each.seq for each in self.candidates(places, selection, scopes).values()), reverse=True)
        return self.nodes_as_of(seqs[:limit], None)

    def _nodes(self, query: str, values: Iterable[Any]) -> list[Node]:
        return [_node(entry, state) for entry, state in self.db.execute(query, list(values))]

    def _iris(self, where: str, values: list[Any]) -> list[str]:
        query = f"SELECT seq, iri FROM claims JOIN entries USING (seq) WHERE {where}"
        return [iri for _, iri in sorted(self.db.execute(query, values))]


def _listed(statuses: Iterable[Status]) -> str:
    return ", ".join(f"'{status}'" for status in sorted(statuses))
