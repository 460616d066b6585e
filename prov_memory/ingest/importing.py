"""Other memories' entries become notes of a model, since nothing tells who said them or whether anybody did.

Relations are sentences and not triples, so that two true edges never conflict. Entries of one user with the same words
and validity are one claim. An entry that ends before its known start is valid for its last second, with a `time` doubt.
An earlier export changes nothing, and a claim that somebody retracted stays retracted.
"""

from collections import defaultdict
from datetime import UTC, datetime, timedelta
from typing import Any

from prov_memory.belief.status import ending
from prov_memory.belief.stored_claim import StoredClaim, identity
from prov_memory.ingest.metadata import fitted
from prov_memory.ingest.turns import PeerMemory
from prov_memory.model import limits
from prov_memory.model.enums import DoubtReason, Kind, Method, NoteRole, Source, Status, Verb
from prov_memory.model.filters import Selection
from prov_memory.model.records import ClaimRecord
from prov_memory.model.reports import Skipped
from prov_memory.model.strings import clipped
from prov_memory.model.values import Doubt, Scalar
from prov_memory.store.session import Session
from prov_memory.store.writer import Writer
from prov_memory.text.standing_rules import standing_rules
from prov_memory.writing.actor import Actor
from prov_memory.writing.remember import Prepared, prepare, write

_ID = "imported_id"
_UNKNOWN_ORIGIN = Doubt(DoubtReason.AUTHORITY, "of unknown origin")
_UNKNOWN_START = Doubt(DoubtReason.TIME, "only its end is known")
_REASON = "a later export has another version"
_LONG_AGO = datetime.min.replace(tzinfo=UTC)


def prepared_memory(
    session: Session, memory: PeerMemory, conversation: str | None, *, by_person: bool = False
) -> tuple[Prepared, list[Skipped]]:
    """A peer's memory as a claim to write, and what it had no room for."""
    details: dict[str, object] = {"imported_from": memory.peer, **({_ID: memory.id} if memory.id else {})}
    for key, value in memory.details:
        name = clipped(str(key), limits.NAME - 10)
        details[f"metadata.{name}" if name in (*details, _ID) or not name.strip() else name] = value
    metadata, surplus = fitted(details.items(), memory.where)
    fields: dict[str, Any] = {
        "text": memory.text,
        "source": Source.MODEL,
        "method": Method.IMPORTED,
        "by": clipped(":".join(filter(None, (memory.peer, memory.owner))), limits.NAME),
        "subject": memory.subject and clipped(memory.subject, limits.NAME),
        "conversation": conversation,
        "metadata": metadata,
        "doubts": [_UNKNOWN_ORIGIN],
        "observed_at": memory.observed_at,
        "valid_from": memory.valid_from,
        "valid_until": memory.valid_until,
    }
    if memory.evidence:
        fields["evidence"] = [memory.evidence]
    if by_person:
        fields |= {"source": Source.HUMAN, "method": Method.STATED, "by": None, "doubts": []}
        wordings = (memory.words or "", memory.text.replace(": ", " ", 1))  # its heading may be "Never"
        fields |= {"kind": Kind.DIRECTION} if any(map(standing_rules, wordings)) else {}
    end, start = memory.valid_until, memory.valid_from or memory.observed_at or session.store.now()
    if end and start >= end:  # a claim must have been valid for some time
        fields |= {"valid_from": end - min(timedelta(seconds=1), end - _LONG_AGO)}
        fields["doubts"].append(_UNKNOWN_START)
    return prepare(session, fields, f"{memory.where}: "), surplus


class Imports:
    """What a scope has imported. A memory is written once, whatever became of it, and a new version ends the old."""

    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self._versions: dict[tuple[str, Scalar], list[str]] = defaultdict(list)
        self._explained = False
        for stored in writer.tables.every(Selection(methods=frozenset([Method.IMPORTED])), [writer.scope]):
            self._versions[_key(stored.claim)].append(stored.iri)

    def write(self, prepared: Prepared) -> StoredClaim | None:
        """The claim for a memory. None if the scope has a later version of it, and never had this one."""
        writer, record = self._writer, prepared.draft.record
        key = _key(record)
        versions = writer.fold.stored_claims(self._versions[key]) if key[1] else []
        if same := self._same(record, versions):
            return same
        if any(_age(record) < _age(stored.claim) for stored in versions):
            return None
        new = write(writer, prepared)
        self._versions[key].append(new.iri)
        for old in versions:
            if old.iri != new.iri and not old.withdrawn and ending(old, writer.now) is not Status.SUPERSEDED:
                self._end(old, new)
        return new

    def _same(self, record: ClaimRecord, versions: list[StoredClaim]) -> StoredClaim | None:
        writer = self._writer
        for stored in reversed(versions):
            if stored.claim.text == record.text:
                if _age(stored.claim) < _age(record) and stored.revised_by(Verb.SUPERSEDE):
                    return None  # the peer went back to these words
                if _period(stored.claim) == _period(record) or stored.revised_by(Verb.RETRACT):
                    return stored
        subject = record.subject and writer.fold.rules.current_name(writer.scope, record.subject)
        same = writer.tables.same(identity(record, writer.scope, writer.author.access.principal, subject))
        return next(iter(writer.fold.stored_claims(stored.iri for stored in same[-1:])), None)

    def _end(self, old: StoredClaim, new: StoredClaim) -> None:
        """End the old version with a model's authority: if a person has confirmed it, this is only a challenge."""
        actor = Actor(self._writer, Source.MODEL, new.claim.by, _REASON, [], [])
        reworded = old.claim.text != new.claim.text
        details: dict[str, Any] = {"other": new.iri} | ({"valid_until": max(old.start, new.start)} if reworded else {})
        actor.revise(Verb.SUPERSEDE if reworded else Verb.CORRECT, [old], **(details if actor.overrule([old]) else {}))
        if not self._explained:
            self._writer.note(self._writer.change, NoteRole.REASON, _REASON)
            self._explained = True


def _key(record: ClaimRecord) -> tuple[str, Scalar]:
    return record.by, dict(record.metadata).get(_ID)


def _period(record: ClaimRecord) -> tuple[datetime | None, datetime | None]:
    return record.valid_from, record.valid_until


def _age(record: ClaimRecord) -> tuple[datetime, bool]:
    """Greater for a later version. Graphiti changes an edge only to end it."""
    return record.observed_at or _LONG_AGO, record.valid_until is not None
