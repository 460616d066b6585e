"""Every read goes through a `Reader`, which shows only what its gate lets through."""

from datetime import datetime

from msgspec.structs import replace

from prov_memory.belief.node import Ground, Node
from prov_memory.belief.tables import Link
from prov_memory.errors import InvalidInputError, NotFoundError
from prov_memory.model import certainty
from prov_memory.model.claim import Claim, ClaimRef, Receipt
from prov_memory.model.enums import EvidenceType, Kind, Method, NoteRole, Status, Verb, Visibility
from prov_memory.model.evidence import Reading
from prov_memory.model.gate import Gate
from prov_memory.model.names import code_prefix, id_of
from prov_memory.model.records import Entry, Note, Statement
from prov_memory.model.redaction import ERASED
from prov_memory.model.text import quoted
from prov_memory.recall.causes import cause
from prov_memory.storage.tables import Tables

_LINKED = (Visibility.EXCERPT, Visibility.LINK)


class Reader:
    """One snapshot of the store, as one handle may see it."""

    def __init__(self, tables: Tables, gate: Gate, now: datetime) -> None:
        self.tables, self.gate, self.now = tables, gate, now

    def record(self, address: str) -> Entry | None:
        """The visible record with this id or IRI."""
        prefix = code_prefix(address)
        found = [entry for entry in self.tables.starting_with(prefix) if self.shows(entry)] if prefix else []
        if len(found) > 1:
            raise InvalidInputError(f"{quoted(address)} is the start of more than one record; give the whole IRI")
        return found[0] if found else None

    def find(self, claim: ClaimRef) -> Node:
        """The claim that a caller names. One that is hidden gets the same error as one that does not exist."""
        address = claim.iri if isinstance(claim, Claim) else claim
        if not isinstance(address, str) or not code_prefix(address):
            raise NotFoundError(
                f"{quoted(address)} is not a claim; give a claim, its id (like RAk3f9a2Qx_d) or its IRI"
            )
        entry = self.record(address)
        node = self.tables.node(entry.iri) if entry and isinstance(entry.body, Statement) else None
        if node is None:
            raise NotFoundError(
                f"there is no claim {id_of(address)} in the scopes that this handle reads; check the id"
            )
        return node

    def visible(self, iri: str) -> Node | None:
        """A claim, if the store has it and this reader may see it."""
        node = self.tables.node(iri)
        return node if node and self.gate.sees(node.scope) else None

    def shows(self, entry: Entry) -> bool:
        """Whether this reader gets a record whole."""
        body = entry.body
        if self.gate.owns(entry.envelope.scope, entry.envelope.principal):
            return True
        if isinstance(body, Reading):
            return self.gate.allows(entry.envelope, body.visibility) in _LINKED
        if isinstance(body, Note) and body.role is NoteRole.EXCERPT:
            evidence = self.tables.entry(body.about)
            allowed = evidence.body.visibility if evidence and isinstance(evidence.body, Reading) else Visibility.HIDDEN
            return self.gate.allows(entry.envelope, allowed) is Visibility.EXCERPT
        return self.gate.sees(entry.envelope.scope)

    def note(self, about: str, role: NoteRole) -> str | None:
        """The text of a visible note about a piece of evidence or a change."""
        for entry in self.tables.linked_entries(about, Link.NOTE):
            if isinstance(entry.body, Note) and entry.body.role is role and self.shows(entry):
                return entry.body.text
        return None

    def receipt(self, ground: Ground) -> Receipt:
        """As much of a piece of evidence as its writer allowed this reader."""
        entry = self.tables.entry(ground.iri)
        reading = entry.body if entry and isinstance(entry.body, Reading) else None
        allowed = self.gate.allows(entry.envelope, reading.visibility) if entry and reading else Visibility.HIDDEN
        if reading is None or allowed is Visibility.HIDDEN:
            return Receipt(iri=ground.iri, label="evidence outside your view", visibility=allowed, state=ground.state)
        linked = allowed in _LINKED
        return Receipt(
            iri=ground.iri,
            label=_label(reading) if linked else "a " + reading.evidence_type.replace("_", " "),
            visibility=reading.visibility,
            state=ground.state,
            type=reading.evidence_type,
            observed_at=reading.observed_at,
            locator=reading.locator if linked else None,
            fingerprint=reading.fingerprint if linked else None,
            branch=reading.branch if linked else None,
            quoted_from=id_of(reading.quoted_from) if linked and reading.quoted_from else None,
            excerpt=self.note(ground.iri, NoteRole.EXCERPT),
        )

    def claim(self, node: Node, *, now: datetime | None = None, notices: tuple[str, ...] = ()) -> Claim:
        """A claim as callers get it. `now` is the time at which it had this state, if that is not the present."""
        if node.erased:  # whenever it is asked about
            node = replace(node, state=replace(node.state, status=Status.ERASED, standing=None, sources=()))
        written, state, envelope = node.claim, node.state, node.envelope
        evidence = () if node.erased else tuple(self.receipt(ground) for ground in node.grounds)
        fulfilled = bool(node.marked(Verb.FULFIL))
        waiting = written.kind is Kind.COMMITMENT and state.status.is_live and not fulfilled
        own_doubts = (*written.doubts, *state.added_doubts) if written.method is Method.SUMMARIZED else ()
        return Claim(
            id=id_of(node.iri),
            iri=node.iri,
            text=written.text,
            source=written.source,
            kind=written.kind,
            method=written.method,
            status=state.status,
            cause=cause(self, node, evidence),
            action=state.standing.action if state.standing else None,
            subject=state.subject,
            predicate=written.predicate,
            value=written.value.to_python() if written.value else None,
            context=state.context,
            conversation=written.conversation,
            metadata=dict(written.metadata),
            owner=written.owner,
            due=written.due,
            overdue=waiting and written.due is not None and written.due <= (now or self.now),
            fulfilled=fulfilled,
            by=written.by,
            agent=envelope.agent,
            principal=envelope.principal,
            scope=envelope.scope,
            evidence=evidence,
            derived_from=tuple(id_of(premise) for premise in node.premises),
            support=len(state.sources),
            confirmed_by=tuple(dict.fromkeys(mark.by for mark in node.marked(Verb.CONFIRM))),
            challenged_by=tuple(dict.fromkeys(mark.by for mark in node.challenges)),
            doubts=state.doubts,
            horizon=state.horizon,
            summarizes=state.summarizes,
            dropped_hedges=certainty.noted(own_doubts, certainty.DROPPED),
            added_boosters=certainty.noted(own_doubts, certainty.ADDED),
            handovers=written.handovers or 0,
            confidence=written.confidence,
            observed_at=written.observed_at,
            valid_from=state.valid_from,
            valid_until=node.end,
            recorded_at=envelope.recorded_at,
            notices=notices,
        )


def _label(reading: Reading) -> str:
    label = reading.locator
    if label == ERASED:
        return "erased evidence"
    if reading.evidence_type is EvidenceType.MESSAGE:
        label = "message" if label.startswith("sha256:") else f"message {label}"
    elif reading.evidence_type is EvidenceType.TOOL_OUTPUT:
        label = label.partition("#")[0] or label
    elif reading.evidence_type is EvidenceType.FILE and reading.first_line:
        lines = dict.fromkeys(filter(None, (reading.first_line, reading.last_line)))
        label += ":" + "-".join(map(str, lines))
    return label + (" (not read)" if reading.unread else " (written by the agent)" if reading.authored else "")
