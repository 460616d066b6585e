"""`Tables`: saving claims with their states, and selecting them, inside one transaction."""

from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from datetime import datetime
from typing import Any, NamedTuple

import msgspec

from prov_memory.belief import likeness
from prov_memory.belief.stored_claim import State, StoredClaim, value_in, wording
from prov_memory.ledger import past_states
from prov_memory.ledger.records import ENTRY
from prov_memory.ledger.sql import ONE_OF, Many, within
from prov_memory.ledger.topics import TopicTables
from prov_memory.model.enums import LIVE, Source, Status
from prov_memory.model.filters import Selection
from prov_memory.model.names import name_key
from prov_memory.model.records import ClaimRecord
from prov_memory.model.strings import digest
from prov_memory.model.times import from_micros, micros
from prov_memory.model.values import Scalar, Value
from prov_memory.rdf import iris
from prov_memory.rdf.terms import Triple
from prov_memory.text.terms import terms

_CAPTURE = "(c.kind = 'utterance' OR (c.method = 'captured' AND c.message IS NOT NULL))"  # see ClaimRecord.is_capture
_FOREVER = 2**62
_MOST_SOUGHT = 32
_PAGE = 200
_RARE = 1_000
"""A listing starts from a tag that fewer claims than this have."""
_HAS_TAG = "EXISTS (SELECT 1 FROM tags t WHERE t.tag = ? AND t.seq = c.seq)"
_CLAIMS = "SELECT entry, state FROM claims JOIN entries USING (seq)"
_ALIKE = "SELECT likeness, seq FROM claims INDEXED BY claims_alike WHERE slot = ? AND likeness"
_KEY = len(digest())


class Candidate(NamedTuple):
    """What ranking knows of a claim."""

    search_key: int
    seq: int
    source: str
    status: str
    confidence: float | None
    by: str
    length: int
    asks: bool
    dated: bool
    subject: str | None
    wording: str


class Tables(TopicTables):
    """All the tables of a ledger. It implements `BeliefTables`."""

    def stored_claim(self, iri: str) -> StoredClaim | None:
        """See `BeliefTables.stored_claim`."""
        return next(iter(self._stored_claims(f"{_CLAIMS} WHERE seq = ?", [self.seq(iri)])), None)

    def stored_claim_as_of(self, iri: str, moment: datetime) -> StoredClaim | None:
        """A claim with the state that it had at a time, if the store had it then."""
        query, values = _select(Selection(as_of=moment), None)
        return next(iter(self._stored_claims(f"{query} AND c.seq = ?", [*values, self.seq(iri)])), None)

    def stored_claims_at(self, seqs: Collection[int]) -> list[StoredClaim]:
        """The claims among the records with these sequence numbers."""
        return self._stored_claims(f"{_CLAIMS} WHERE seq {ONE_OF} ORDER BY seq", [Many(seqs)])

    def states(self, iri: str) -> list[tuple[datetime, State]]:
        """Each state that a claim has had, with the time from which it had it."""
        return [(from_micros(since), state) for since, state in self._states_back_to(iri, -_FOREVER)][::-1]

    def _states_back_to(self, iri: str, earliest: int) -> Iterator[tuple[int, State]]:
        query = """SELECT since, state FROM past WHERE seq = ?1 AND since >= ?2
            UNION ALL SELECT since, state FROM claims WHERE seq = ?1 ORDER BY since DESC"""
        state = None
        for since, kept in self.db.execute(query, (self.seq(iri), earliest)).fetchall():
            yield since, (state := past_states.restored(kept, state))

    def restated_at(self, moment: datetime) -> list[str]:
        """Claims whose status or subject was changed by the change at `moment`."""
        query = """SELECT DISTINCT iri FROM feed JOIN past p USING (seq) JOIN claims c USING (seq)
            JOIN entries USING (seq) LEFT JOIN past later ON later.seq = p.seq AND later.since = ?1
            WHERE at = ?1 AND p.until = ?1 AND (p.status != coalesce(later.status, c.status)
                OR coalesce(p.subject, '')
                    != coalesce(CASE WHEN later.seq IS NULL THEN c.subject END, later.subject, ''))"""
        return [iri for (iri,) in self.db.execute(query, (micros(moment),))]

    def save(self, stored: StoredClaim, state: bytes, now: datetime) -> None:
        """See `BeliefTables.save`."""
        seq, at, claim, current = self.seq(stored.iri), micros(now), stored.claim, stored.state
        ends = micros(end) if (end := stored.end) else _FOREVER
        triple = bare_triple(self.meta("base"), stored, current) if stored.is_asserted else None
        changing = {
            "identity": stored.identity,
            "spent": _spent(stored),
            "slot": (slot := stored.slot),
            "likeness": slot and likeness.likeness(stored),
            "slot_end": _FOREVER if current.outcome else None if stored.withdrawn else ends,
            "triple": triple and digest(triple),
            "conflict": current.outcome and current.outcome.conflict,
            "challenged": bool(current.revisions and stored.challenges),
            "wake_at": current.wake_at and micros(current.wake_at),
            "since": at,
            "status": current.status.value,
            "bears": current.bears,
            "unverified": stored.is_unverified_relay,
            "subject": current.subject and name_key(current.subject),
            "starts": micros(stored.start),
            "ends": ends,
            "state": state,
        }
        self._add_to_feed(seq, now, added=False)
        if stored.saved:
            self._update(stored, seq, at, changing)
            return
        traits = self.add_terms(stored, seq or 0)
        self.insert(
            "claims",
            seq=seq,
            scope=stored.scope,
            source=claim.source.value,
            kind=claim.kind.value,
            method=claim.method.value,
            asserter=name_key(claim.by),
            agent=stored.envelope.agent,
            principal=stored.envelope.principal,
            predicate=claim.predicate and name_key(claim.predicate),
            conversation=claim.conversation,
            message=claim.message,
            wording=wording(stored.scope, claim.text),
            said_at=micros(stored.said_at),
            confidence=claim.confidence,
            erased=stored.erased,
            place=traits.search_key,
            length=traits.length,
            asks=traits.asks,
            dated=traits.dated,
            **changing,
        )
        self.add_topics(stored, seq or 0)
        tags = {*(_tag(*item) for item in claim.metadata), *map(_speaker_tag, claim.asserter_names[:-1])}
        self._add_tags(tags | likeness.source_keys(stored, current.supports), seq)

    def _add_tags(self, tags: set[str], seq: int | None) -> None:
        if tags:
            query = "INSERT INTO tags (tag, seq) VALUES (?, ?) ON CONFLICT DO NOTHING"
            self.db.executemany(query, [(tag, seq) for tag in sorted(tags)])

    def _keep_past(self, stored: StoredClaim, seq: int | None, at: int, was: State) -> None:
        """Keep the state that a claim had before `at`, in terms of the one that it is about to be given."""
        query = """SELECT c.since, p.state FROM claims c LEFT JOIN past p ON p.seq = c.seq AND c.since >= ?1
            AND p.since = (SELECT max(since) FROM past WHERE seq = ?2) WHERE c.seq = ?2"""
        since, kept = self.db.execute(query, (at, seq)).fetchone()
        if since < at:
            self.db.execute(
                """INSERT INTO past (seq, since, status, bears, unverified, subject, starts, ends, state, until)
                    SELECT seq, since, status, bears, unverified, subject, starts, ends, ?3, ?1
                    FROM claims WHERE seq = ?2""",
                (at, seq, past_states.kept_form(since, stored.saved, stored.state)),
            )
        elif kept and past_states.is_difference(kept):  # from a state that this same change now replaces
            since, whole = past_states.since_of(kept), msgspec.json.encode(past_states.restored(kept, was))
            query = "UPDATE past SET state = ? WHERE seq = ? AND since = ?"
            self.db.execute(query, (past_states.kept_form(since, whole, stored.state), seq, since))

    def _update(self, stored: StoredClaim, seq: int | None, at: int, changing: dict[str, Any]) -> None:
        was = past_states.STATE.decode(stored.saved)
        self._keep_past(stored, seq, at, was)
        assignments = ", ".join(f"{column} = ?" for column in changing)
        self.db.execute(f"UPDATE claims SET {assignments} WHERE seq = ?", [*changing.values(), seq])
        tagged = len(was.supports) if was.subject == stored.state.subject else 0
        self._add_tags(likeness.source_keys(stored, stored.state.supports[tagged:]), seq)
        if (was.subject, was.context) != (stored.state.subject, stored.state.context):
            (search_key,) = self.db.execute("SELECT place FROM claims WHERE seq = ?", (seq,)).fetchone()
            self.change_terms(stored, search_key, was)

    def in_slot(self, slot: str, since: datetime | None) -> list[StoredClaim]:
        """See `BeliefTables.in_slot`."""
        query = f"{_CLAIMS} WHERE slot = ? AND slot_end >= ? ORDER BY seq"
        return self._stored_claims(query, [slot, micros(since) if since else -_FOREVER])

    def sample_of_slot(self, slot: str, now: datetime, is_ranked: Callable[[], bool]) -> list[StoredClaim] | None:
        """See `BeliefTables.sample_of_slot`."""
        query = "SELECT seq FROM claims INDEXED BY claims_slot WHERE slot = ? AND slot_end >= ? LIMIT ?"
        if len(self.db.execute(query, (slot, micros(now), likeness.CROWD)).fetchall()) < likeness.CROWD:
            return None
        unlike = self.db.execute(
            f"{_ALIKE} = '' AND slot_end >= ? LIMIT ?", (slot, micros(now), likeness.LARGEST_SAMPLE)
        )
        seqs = {seq for _, seq in unlike}
        for ends in self._ends_by_asserter(slot) if is_ranked() else self._ends_by_likeness(slot):
            seqs.update(ends)
            if len(seqs) >= likeness.LARGEST_SAMPLE:
                break
        return self.stored_claims_at(seqs) if len(seqs) < likeness.LARGEST_SAMPLE else None

    def _ends_by_likeness(self, slot: str) -> Iterator[tuple[int, int]]:
        """For each likeness in a slot, the claims with the least and the greatest key of a value."""
        after = ""
        while first := self.db.execute(f"{_ALIKE} > ? ORDER BY likeness LIMIT 1", (slot, after)).fetchone():
            after = first[0].partition(" ")[0] + "~"
            last = self.db.execute(f"{_ALIKE} < ? ORDER BY likeness DESC LIMIT 1", (slot, after)).fetchone()
            yield first[1], last[1]

    def _ends_by_asserter(self, slot: str) -> Iterator[tuple[int, int]]:
        """The same for each asserter of each likeness. It goes through the slot's part of the index."""
        query = f"""SELECT min(likeness), max(likeness) FROM claims INDEXED BY claims_alike
            WHERE slot = ? AND likeness > '' GROUP BY substr(likeness, 1, {_KEY}), substr(likeness, {2 * _KEY + 3})"""
        for ends in self.db.execute(query, (slot,)).fetchall():
            first, last = (self.db.execute(f"{_ALIKE} = ? LIMIT 1", (slot, each)).fetchone()[1] for each in ends)
            yield first, last

    def is_shared(self, key: str) -> bool:
        """See `BeliefTables.is_shared`."""
        return self._tagged(key, 2) > 1

    def _tagged(self, tag: str, most: int) -> int:
        query = "SELECT count(*) FROM (SELECT 1 FROM tags WHERE tag = ? LIMIT ?) AS some_of_them"
        return int(self.db.execute(query, (tag, most)).fetchone()[0])

    def about(self, scope: str, *, subject: str | None = None, predicate: str | None = None) -> list[str]:
        """See `BeliefTables.about`."""
        column = "subject" if subject else "predicate"
        return self._iris(f"claims.scope = ? AND {column} = ?", [scope, name_key(subject or predicate or "")])

    def first_about(self, scope: str, subject: str) -> StoredClaim | None:
        """The oldest claim of a scope that has this subject now."""
        first = "SELECT min(seq) FROM claims WHERE subject = ? AND scope = ?"
        return next(iter(self._stored_claims(f"{_CLAIMS} WHERE seq = ({first})", [name_key(subject), scope])), None)

    def contested(self, scope: str, conflict: str | None = None) -> list[str]:
        """See `BeliefTables.contested`."""
        if conflict:
            return self._iris("claims.scope = ? AND conflict = ?", [scope, conflict])
        return self._iris("claims.scope = ? AND conflict > ''", [scope])

    def disputed(self, scopes: Collection[str] | None) -> list[tuple[str, str]]:
        """The conflict and the IRI of each claim of these scopes that is in an open one."""
        visible, values = within("c.scope", scopes)
        query = f"""SELECT conflict, iri FROM claims c INDEXED BY claims_conflict CROSS JOIN entries USING (seq)
            WHERE {visible} AND conflict IS NOT NULL AND status = 'disputed'"""
        return self.db.execute(query, values).fetchall()

    def challenged(self, scopes: Collection[str] | None) -> list[str]:
        """The claims of these scopes that have an unanswered challenge."""
        visible, values = within("c.scope", scopes)
        query = f"""SELECT iri FROM claims c INDEXED BY claims_challenged CROSS JOIN entries USING (seq)
            WHERE {visible} AND challenged"""
        return [iri for (iri,) in self.db.execute(query, values)]

    def disputed_relays(self) -> list[str]:
        """The unverified relays of all scopes that are in an open conflict."""
        return self._iris("conflict > '' AND status = 'disputed' AND unverified", [])

    def next_wake(self) -> datetime | None:
        """See `BeliefTables.next_wake`."""
        (wake,) = self.db.execute("SELECT min(wake_at) FROM claims WHERE wake_at IS NOT NULL").fetchone()
        return None if wake is None else from_micros(wake)

    def waking(self, now: datetime) -> list[str]:
        """See `BeliefTables.waking`."""
        return self._iris("wake_at <= ?", [micros(now)])

    def same(self, identity: str) -> list[StoredClaim]:
        """The claims with this identity, oldest first."""
        return self._stored_claims(f"{_CLAIMS} WHERE identity = ? ORDER BY seq", [identity])

    def repeatable(self, identity: str, observed_at: datetime | None) -> list[StoredClaim]:
        """Like `same`, less the ended claims that a write with this time of observation cannot repeat."""
        if observed_at is None:  # for a list, SQLite builds a temporary table
            return self._stored_claims(f"{_CLAIMS} WHERE identity = ? AND spent = 0 ORDER BY seq", [identity])
        query = f"{_CLAIMS} WHERE identity = ? AND spent IN (0, ?) ORDER BY seq"
        return self._stored_claims(query, [identity, micros(observed_at)])

    def continued_by(self, scope: str, messages: list[str], prefix: str) -> str | None:
        """The conversation that these turns continue, if its name starts with `prefix`.

        It has the first of the turns, and either all of them or no others.
        """
        turns = """FROM claims o INDEXED BY claims_conversation
            WHERE o.conversation = c.conversation AND o.scope = ?1 AND o.message {} (SELECT value FROM json_each(?2))"""
        query = f"""SELECT conversation FROM claims c INDEXED BY claims_message
            WHERE scope = ?1 AND message = ?3 AND substr(conversation, 1, {len(prefix)}) = ?4
            AND (NOT EXISTS (SELECT 1 {turns.format("NOT IN")})
                OR (SELECT count(DISTINCT o.message) {turns.format("IN")}) = ?5)"""
        row = self.db.execute(query, (scope, Many(messages), messages[0], prefix, len(messages))).fetchone()
        return str(row[0]) if row else None

    def turn_before(self, turn: StoredClaim) -> StoredClaim | None:
        """The utterance that was captured last before this one in its conversation."""
        query = f"""{_CLAIMS} WHERE seq = (SELECT max(seq) FROM claims INDEXED BY claims_conversation
            WHERE conversation = ? AND scope = ? AND kind = 'utterance' AND seq < ?)"""
        return next(iter(self._stored_claims(query, [turn.claim.conversation, turn.scope, self.seq(turn.iri)])), None)

    def withdrawn_as(self, scope: str, text: str) -> list[StoredClaim]:
        """The last corrected or retracted claim with these words, if there is one."""
        query = f"{_CLAIMS} WHERE wording = ? AND status IN ('corrected', 'retracted') ORDER BY seq DESC LIMIT 1"
        return self._stored_claims(query, [wording(scope, text)])

    def elsewhere(self, stored: StoredClaim, scopes: Collection[str] | None) -> list[StoredClaim]:
        """Live claims with the same subject and predicate as this one, in any of `scopes` but its own."""
        visible, values = within("+claims.scope", scopes)
        query = f"""{_CLAIMS} WHERE subject = ? AND predicate = ? AND claims.scope != ? AND {visible}
            AND status IN ({_listed(LIVE)}) ORDER BY seq LIMIT 100"""
        names = [name_key(name or "") for name in (stored.state.subject, stored.claim.predicate)]
        return self._stored_claims(query, [*names, stored.scope, *values])

    def asserts(self, triple: Triple, scopes: Collection[str] | None) -> bool:
        """Whether an active claim in these scopes, other than a guess, gives this triple."""
        visible, values = within("+scope", scopes)
        query = f"SELECT 1 FROM claims WHERE triple = ? AND {visible} LIMIT 1"
        return self.db.execute(query, (digest(triple), *values)).fetchone() is not None

    def page(self, selection: Selection, scopes: Collection[str] | None, after: int, limit: int) -> list[StoredClaim]:
        """The next matching claims, in the order in which they were written."""
        query, values = self._listing(selection, scopes)
        return self._stored_claims(f"{query} AND c.seq > ? ORDER BY c.seq LIMIT ?", [*values, after, limit])

    def every(self, selection: Selection, scopes: Collection[str] | None) -> Iterator[StoredClaim]:
        """All the matching claims, in the same order. It reads a page at a time."""
        after = 0
        while page := self.page(selection, scopes, after, _PAGE):
            yield from page
            after = self.seq(page[-1].iri) or 0

    def newest(self, selection: Selection, scopes: Collection[str] | None, limit: int) -> list[StoredClaim]:
        """The latest matching claims, newest first."""
        query, values = self._listing(selection, scopes)
        return self._stored_claims(f"{query} ORDER BY c.seq DESC LIMIT ?", [*values, limit])

    def _listing(self, selection: Selection, scopes: Collection[str] | None) -> tuple[str, list[Any]]:
        """Like `_select`, starting from a rare entry of metadata if the selection has one."""
        query, values = _select(selection, scopes)
        for tag in (_tag(*item) for item in selection.metadata):
            if self._tagged(tag, _RARE) < _RARE:
                return f"{query} AND c.seq IN (SELECT seq FROM tags WHERE tag = ?)", [*values, tag]
        return query, values

    def candidates(
        self, search_keys: Collection[int], selection: Selection, scopes: Collection[str] | None
    ) -> dict[int, Candidate]:
        """The matching claims among those with these search keys."""
        joins, where, values = _conditions(selection, scopes)
        query = f"""SELECT c.place, c.seq, CASE WHEN c.unverified THEN 'model' ELSE c.source END,
            {_column_as_of("status", selection)}, c.confidence, c.asserter,
            c.length, c.asks, c.dated, {_column_as_of("subject", selection)}, c.wording
            FROM claims c INDEXED BY claims_place {joins} WHERE {where} AND c.place {ONE_OF}"""
        return {row[0]: Candidate(*row) for row in self.db.execute(query, [*values, Many(search_keys)])}

    def stored_claims_as_of(self, seqs: list[int], moment: datetime | None) -> list[StoredClaim]:
        """The claims with these sequence numbers, in this order, with their state at `moment`, or else now."""
        query, values = _select(Selection(as_of=moment), None)
        stored_claims = self._stored_claims(f"{query} AND c.seq {ONE_OF} ORDER BY c.seq", [*values, Many(seqs)])
        found = dict(zip(sorted(seqs), stored_claims, strict=True))
        return [found[seq] for seq in seqs]

    def selected(
        self, seqs: Collection[int], selection: Selection, scopes: Collection[str] | None
    ) -> dict[int, StoredClaim]:
        """The matching claims among those with these sequence numbers, oldest first."""
        joins, where, values = _conditions(selection, None)
        query = f"""SELECT c.seq, entry, {_column_as_of("state", selection)} FROM claims c
            JOIN entries e ON e.seq = c.seq {joins} WHERE {where} AND c.seq {ONE_OF} ORDER BY c.seq"""
        found = ((seq, self._stored_claim(*row)) for seq, *row in self.db.execute(query, [*values, Many(seqs)]))
        return {seq: stored for seq, stored in found if scopes is None or stored.scope in scopes}

    def containing(
        self, text: str, selection: Selection, scopes: Collection[str] | None, limit: int
    ) -> list[StoredClaim]:
        """The newest matching claims that may have these words, since they have all of their terms."""
        sought = list(dict.fromkeys(terms(text)))[:_MOST_SOUGHT]
        if not sought:
            return self.newest(selection, scopes, limit)
        search_keys = set.intersection(*(set(self.search_keys(term, scopes)) for term in sought))
        seqs = sorted((each.seq for each in self.candidates(search_keys, selection, scopes).values()), reverse=True)
        return self.stored_claims_as_of(seqs[:limit], None)

    def _stored_claims(self, query: str, values: Iterable[Any]) -> list[StoredClaim]:
        return [self._stored_claim(entry, state) for entry, state in self.db.execute(query, list(values))]

    def _stored_claim(self, entry: bytes, kept: bytes) -> StoredClaim:
        decoded = ENTRY.decode(entry)
        if not isinstance(decoded.body, ClaimRecord):
            raise msgspec.DecodeError("a claim's row points at another kind of record")
        if past_states.is_difference(kept):
            ((_, state),) = deque(self._states_back_to(decoded.iri, past_states.since_of(kept)), maxlen=1)
        else:
            state = past_states.STATE.decode(kept)
        return StoredClaim(decoded.iri, decoded.envelope, decoded.body, state, kept)

    def _iris(self, where: str, values: list[Any]) -> list[str]:
        query = f"SELECT seq, iri FROM claims JOIN entries USING (seq) WHERE {where}"
        return [iri for _, iri in sorted(self.db.execute(query, values))]


def bare_triple(base: str, stored: StoredClaim, state: State) -> Triple | None:
    """The triple that a claim puts in the default graph while it is active in this state. A guess has none."""
    claim, subject, value = stored.claim, state.subject, value_in(stored.claim, state)
    if subject and claim.predicate and value and claim.source is not Source.MODEL:
        return iris.triple(base, stored.scope, subject, claim.predicate, value)
    return None


def _select(selection: Selection, scopes: Collection[str] | None) -> tuple[str, list[Any]]:
    """The query for the entry and the state of each matching claim, to which conditions can be added."""
    joins, where, values = _conditions(selection, scopes)
    state = _column_as_of("state", selection)
    return f"SELECT entry, {state} FROM claims c JOIN entries e ON e.seq = c.seq {joins} WHERE {where}", values


def _conditions(selection: Selection, scopes: Collection[str] | None) -> tuple[str, str, list[Any]]:
    """The joins, the condition and its parameters, for `claims c`."""
    joins, tests = "", []
    values: list[Any] = []
    if selection.as_of:
        joins = "LEFT JOIN past p ON p.seq = c.seq AND p.since <= ? AND ? < p.until"
        tests.append("coalesce(p.since, c.since) <= ?")
        values += [micros(selection.as_of)] * 3
    status, starts, ends = (_column_as_of(name, selection) for name in ("status", "starts", "ends"))
    sets: dict[str, Collection[str] | None] = {
        "c.scope": scopes,
        status: selection.statuses,
        "c.source": selection.sources,
        "c.kind": selection.kinds,
        "c.method": selection.methods,
        _column_as_of("subject", selection): selection.subjects,
    }
    names = {"agent": selection.agent, "principal": selection.principal}
    sets |= {
        f"c.{column}": [name] for column, name in (names | {"conversation": selection.conversation}).items() if name
    }
    for column, allowed in sets.items():
        condition, parameters = within(column, allowed)
        tests.append(condition)
        values += parameters
    if selection.by:
        tests.append(f"(c.asserter = ? OR {_HAS_TAG})")
        values += [selection.by, _speaker_tag(selection.by)]
    if selection.after:
        tests.append("c.said_at > ?")
        values.append(micros(selection.after))
    if selection.at:
        tests.append(f"{starts} <= ? AND ? < {ends}")
        values += [micros(selection.at)] * 2
    if selection.external:
        tests.append("c.kind != 'hypothesis' AND NOT (c.kind = 'utterance' AND c.source = 'model')")
        tests.append(f"NOT {_column_as_of('unverified', selection)}")
    if selection.captures is not None:
        condition, parameters = within("c.source", selection.captures)
        tests.append(f"(NOT {_CAPTURE} OR {condition})")
        values += parameters
    if selection.bearing:
        tests.append(_column_as_of("bears", selection))
    for item in selection.metadata:
        tests.append(_HAS_TAG)  # as a list, SQLite would try each of its items with each item of any other list
        values.append(_tag(*item))
    return joins, " AND ".join(tests), values


def _column_as_of(name: str, selection: Selection) -> str:
    """SQL for a column's value at the selection's `as_of`. An erased claim counts as erased at every time."""
    erased = (
        "WHEN c.erased THEN 'erased' " if name == "status" else "WHEN c.erased THEN FALSE " if name == "bears" else ""
    )
    return f"CASE {erased}WHEN p.seq IS NULL THEN c.{name} ELSE p.{name} END" if selection.as_of else f"c.{name}"


def _tag(key: str, value: Scalar) -> str:
    """The key under which a metadata entry is indexed."""
    return digest(
        key, type(value) in (str, bool) and type(value).__name__, value is not None and Value.of(value).lexical
    )


def _speaker_tag(name: str) -> str:
    """The key under which a claim is indexed by its speaker's id, alone or after their name."""
    return digest(name_key(name))


def _spent(stored: StoredClaim) -> int:
    """0, unless the claim has ended and saying it again would be a new claim. Then it is the time of its observation.

    So a value that has come and gone many times is not read that many times when it comes again.
    """
    claim, status = stored.claim, stored.state.status
    if status.is_live or status in (Status.DEFEATED, Status.UNSUPPORTED):
        return 0
    if claim.message or claim.valid_from or claim.valid_until:
        return 0
    return micros(claim.observed_at) if claim.observed_at else _FOREVER


def _listed(statuses: Iterable[Status]) -> str:
    return ", ".join(f"'{status}'" for status in sorted(statuses))
