"""`capsule`: what is believed now, packed for a successor."""

import json
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from prov_memory.belief.node import Ground, Node, Support, earliest
from prov_memory.belief.rules import Rules
from prov_memory.belief.status import supports_left
from prov_memory.handover import choosing
from prov_memory.handover.entries import FORMAT, VERSION, CapsuleEntry, Cited, Ended, Reason, Voice, sealed
from prov_memory.model.capsule import TITLES, Capsule
from prov_memory.model.claim import Claim
from prov_memory.model.enums import LIVE, DoubtReason, EvidenceType, NoteRole, Status, Verb
from prov_memory.model.evidence import Reading
from prov_memory.model.filters import Selection
from prov_memory.model.result import Listing
from prov_memory.model.text import fingerprint
from prov_memory.model.times import iso
from prov_memory.model.values import Doubt
from prov_memory.recall import search
from prov_memory.recall.glance import glance
from prov_memory.recall.reader import Reader
from prov_memory.receipts.permissions import Permissions

_ENDED = Selection(statuses=frozenset(Status) - LIVE)
_MOST_ENDED = 10_000


def capsule(reader: Reader, budget: int | None, chosen: Selection, *, root: Path, permissions: Permissions) -> Capsule:
    """The live claims that match and that the reader sees, within a budget for their Markdown."""
    live = list(search.matching(reader, replace(chosen, statuses=LIVE)))
    noticed = glance(reader, live, root=root, permissions=permissions)
    kept = choosing.fitted(list(choosing.items(reader, live, noticed)), len(live), budget, reader.now)
    packer = _Packer(reader, [item.node for item in kept])
    document = {
        "format": FORMAT,
        "version": VERSION,
        "created_at": iso(reader.now),
        "omitted": len(live) - len(kept),
        "claims": [sealed(packer.entry(*item)) for item in kept],
        "premises": [sealed(packer.entry(node, reader.claim(node), None)) for node in packer.background],
        "ended": sealed(_ended(reader, live)),
    }
    sections = {name: Listing(item.claim for item in kept if item.section == name) for name in TITLES}
    return Capsule(reader.now, sections, len(live) - len(kept), json.dumps(document, indent=1))


def _ended(reader: Reader, live: list[Node]) -> Ended:
    believed = {node.own_source for node in live}
    newest = reader.tables.newest(_ENDED, reader.gate.scopes, _MOST_ENDED)
    return Ended(reader.now, {n.own_source: n.state.status for n in reversed(newest) if n.own_source not in believed})


class _Packer:
    """Makes entries. What the claims rest on or dispute goes along, so that they get no surer for being moved."""

    def __init__(self, reader: Reader, nodes: list[Node]) -> None:
        self._reader, self._rules = reader, Rules(reader.tables)
        self._packed = {node.iri for node in nodes}
        everything = list(nodes)
        for node in everything:
            standing = node.state.standing
            needed = [premise for support in supports_left(node, reader.tables.node) for premise in support.premises]
            for iri in [*needed, *([standing.other] if standing and standing.result is Status.DISPUTED else [])]:
                if iri not in self._packed and (other := reader.visible(iri)):
                    self._packed.add(iri)
                    everything.append(other)
        self.background = sorted(everything[len(nodes) :], key=lambda node: node.envelope.order)

    def entry(self, node: Node, claim: Claim, section: str | None) -> CapsuleEntry:
        written, supports = node.claim, supports_left(node, self._reader.tables.node)
        declared = self._rules.declaration(node.scope, written.predicate) if written.predicate else None
        doubts, until = claim.doubts, None
        if any(premise not in self._packed for support in supports for premise in support.premises):
            until = node.state.trusted_until  # a hidden premise cannot go along, so what it did to the claim must
            doubts += (Doubt(DoubtReason.REVISING, f"it was {claim.status}"),) if claim.status is Status.STALE else ()
        started = claim.observed_at or claim.recorded_at
        return CapsuleEntry(
            id=claim.id,
            section=section,
            label=claim.label,
            text=claim.text,
            source=claim.source,
            kind=claim.kind,
            method=claim.method,
            by=claim.by,
            status=claim.status,
            doubts=doubts,
            horizon=claim.horizon,
            handovers=claim.handovers,
            subject=claim.subject,
            predicate=claim.predicate,
            value=written.value,
            many=Voice(declared.source, declared.by) if declared and declared.many else None,
            context=claim.context,
            conversation=claim.conversation,
            metadata=dict(claim.metadata),
            owner=claim.owner,
            due=claim.due,
            confidence=claim.confidence,
            observed_at=started if not claim.valid_until or claim.valid_from or started < claim.valid_until else None,
            valid_from=claim.valid_from if claim.valid_from != claim.valid_until else None,
            valid_until=claim.valid_until,
            confirmed_by=tuple(dict.fromkeys(Voice(mark.source, mark.by) for mark in node.marked(Verb.CONFIRM))),
            challenged_by=claim.challenged_by,
            contradicts=tuple(iri for iri in node.state.contradicts if iri in self._packed),
            reasons=tuple(self._reason(support, until) for support in supports),
            iri=node.iri,
            first_iri=written.handed_from or node.iri,
        )

    def _reason(self, support: Support, until: datetime | None) -> Reason:
        premises = tuple(premise for premise in support.premises if premise in self._packed)
        return Reason(premises, tuple(map(self._cited, support.grounds)), earliest(support.until, until))

    def _cited(self, ground: Ground) -> Cited:
        entry = self._reader.tables.entry(ground.iri)
        if entry and isinstance(entry.body, Reading) and self._reader.shows(entry):
            return Cited(entry.body, self._reader.note(ground.iri, NoteRole.EXCERPT), ground.state)
        unseen = Reading(
            evidence_type=EvidenceType.DOCUMENT,
            locator="evidence outside the sender's view",
            fingerprint=fingerprint(ground.iri),
            observed_at=self._reader.now,
            unread=True,
        )
        return Cited(unseen, None, ground.state)
