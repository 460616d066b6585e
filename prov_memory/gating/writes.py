"""Writing what the gate grants: one change for each request."""

from dataclasses import replace
from typing import NamedTuple

from prov_memory.belief import authority
from prov_memory.belief.node import Node
from prov_memory.errors import InvalidInputError
from prov_memory.gating import backing
from prov_memory.gating.backing import Backing
from prov_memory.gating.classing import HEARSAY, Ask, Granted, Verdict, judged
from prov_memory.model import limits
from prov_memory.model.answers import Change
from prov_memory.model.claim import Claim
from prov_memory.model.draft import Draft, asserter, draft
from prov_memory.model.enums import LIVE, EvidenceType, ReceiptState, Source, Verb
from prov_memory.model.filters import Selection
from prov_memory.model.text import optional
from prov_memory.recall.glance import glance
from prov_memory.recall.reader import Reader
from prov_memory.recall.search import best
from prov_memory.writing import revise, rulings
from prov_memory.writing.actor import Actor
from prov_memory.writing.remember import Prepared, repeated, write
from prov_memory.writing.session import Session
from prov_memory.writing.writer import Writer

_RELATED = 5
_NOTES_ONLY = Selection(statuses=LIVE, captures=frozenset())


class Stored(NamedTuple):
    """What a request wrote."""

    claims: list[Claim]
    notes: list[str]
    related: list[Claim]
    change: Change | None = None


def remember(session: Session, ask: Ask) -> Stored:
    """Write a claim with the class that it is granted, and find the notes that it may replace or contradict."""
    with session.reading() as reader:
        verdict = judged(session, reader, ask)
    with session.writing() as writer:
        nodes = [written(writer, verdict.claim)]
        nodes += _reading_of(writer, verdict, nodes[0])
        writer.finish()
        claims = [writer.reader.claim(node) for node in nodes]
    with session.reading() as reader:
        return Stored(claims, verdict.notes, _related(reader, ask, nodes))


def drafted(writer: Writer, granted: Granted) -> Draft:
    """Read the fields of a granted claim. Raises `InvalidInputError`."""
    fields = {**granted.fields, "text": granted.text, "source": granted.source}
    fields["derived_from"] = [node.iri for node in granted.premises]
    return draft(fields, agent=writer.author.agent, principal=writer.author.gate.principal)


def written(writer: Writer, granted: Granted) -> Node:
    """Write one granted claim, or add to the one that it repeats."""
    prepared = Prepared(drafted(writer, granted), granted.observed)
    statement = prepared.draft.statement
    if granted.is_hearsay and repeated(writer, statement, writer.scope):  # saying it again shows nothing new
        prepared = prepared.stating(doubts=tuple(doubt for doubt in statement.doubts if doubt != HEARSAY))
    return write(writer, prepared)


def _reading_of(writer: Writer, verdict: Verdict, quotation: Node) -> list[Node]:
    reading = verdict.reading
    return [written(writer, replace(reading, premises=[*reading.premises, quotation]))] if reading else []


def _related(reader: Reader, ask: Ask, nodes: list[Node]) -> list[Claim]:
    known = {iri for node in nodes for iri in (node.iri, *node.premises)}
    query = " ".join(filter(None, (ask.fields.get("subject"), ask.fields.get("predicate"), ask.text, ask.quote)))
    found = best(reader, query, _NOTES_ONLY, _RELATED + len(known))
    return [reader.claim(node) for node in found if node.iri not in known][:_RELATED]


def revised(session: Session, verb: Verb, claim: str, ask: Ask, reason: str | None) -> Stored:
    """Use a verb with the standing that its grounds are granted. For `resolve`, `claim` is the one to keep."""
    replacing = verb in (Verb.CORRECT, Verb.SUPERSEDE)
    with session.reading() as reader:
        old = reader.find(claim)
        if "value" in ask.fields:
            about = {"subject": old.state.subject, "predicate": old.claim.predicate}
            if not all(about.values()):
                raise InvalidInputError("that claim has no subject and predicate to give a value to; leave out value")
            ask = replace(ask, fields=about | ask.fields)
        verdict = judged(session, reader, ask)
        targets = _rivals(reader, old) if verb is Verb.RESOLVE else [old]
        objection = next(filter(None, (_objection(session, reader, verdict.claim, each) for each in targets)), None)
    granted = verdict.claim
    with session.writing() as writer:
        by = asserter(granted.fields, granted.source, agent=session.author.agent, principal=session.gate.principal)
        premises = writer.fold.nodes(dict.fromkeys(node.iri for node in granted.premises if node.iri != old.iri))
        said = optional(reason, "reason", limits.NOTE)
        actor = Actor(writer, granted.source, by, said, granted.observed, premises)
        if granted.is_hearsay and verb is Verb.RESOLVE:  # a ruling on hearsay would bind as a person's does
            objection = objection or _UNCITED
        actor.objection = objection
        if replacing:
            fields = {name: value for name, value in granted.fields.items() if name != "by"}
            if objection or (granted.backing and granted.backing.at < old.start):
                fields.pop("observed_at", None)
            change = revise.substitute(actor, verb, claim, granted.text, fields)
        elif verb is Verb.RESOLVE:
            change = rulings.resolve(actor, claim, claim)
        else:
            change = (revise.retract if verb is Verb.RETRACT else revise.fulfil)(actor, claim)
        nodes = []
        if replacing and change.applied and change.claim:
            nodes = _reading_of(writer, verdict, writer.find(change.claim))
            writer.finish()
        notes = verdict.notes if replacing and change.applied else _standing(ask, verdict)
        return Stored([writer.reader.claim(node) for node in nodes], notes, [], change)


def _standing(ask: Ask, verdict: Verdict) -> list[str]:
    """Of a request that stored no claim, only the class that it acted as matters."""
    granted = verdict.claim
    if granted.is_hearsay:
        return ["You acted as relayed and unverified: no captured turn of the person was found for `quote`."]
    if granted.source is Source.MODEL and ask.source is not Source.MODEL:
        return [note.replace("Stored as", "You acted as") for note in verdict.notes[:1]]
    return []


def _rivals(reader: Reader, kept: Node) -> list[Node]:
    conflict = kept.state.standing.conflict if kept.state.standing else None
    members = reader.tables.contested(kept.scope, conflict) if conflict else []
    return [node for node in map(reader.visible, members) if node and node.iri != kept.iri]


_UNCITED = "it cites no captured turn of the person; ask them, and give their words as quote"


def _objection(session: Session, reader: Reader, granted: Granted, target: Node) -> str | None:
    """Why the grounds, though real, do not reach this claim. That they bear on it is only the model's word."""
    at_stake = authority.stake(target)
    if at_stake is Source.MODEL or granted.source is Source.MODEL:
        return None
    if granted.backing is None:
        return None if at_stake is Source.RELAYED and target.unauthorised and not target.vouched else _UNCITED
    if granted.source is Source.TOOL:
        if at_stake.is_person or _is_seen_again(session, reader, granted.backing, target):
            return None
        return "a quote replaces an observation only when the same file or tool no longer shows it"
    if _is_earlier(reader, granted.backing, target):
        return "the person said this before the claim that it would overrule; ask them"
    return None


def _is_earlier(reader: Reader, said: Backing, target: Node) -> bool:
    """Within one turn a later sentence can take back an earlier one, and a paraphrase can always be put right."""
    turn = said.capture
    if turn and turn.iri in (target.iri, *backing.quoted_by(reader, target)):
        text = turn.claim.text
        return target.claim.source is Source.HUMAN and text.rfind(said.words) <= text.find(target.claim.text)
    return said.at < min(target.claim.observed_at or target.envelope.recorded_at, target.envelope.recorded_at)


def _is_seen_again(session: Session, reader: Reader, seen: Backing, target: Node) -> bool:
    now = seen.evidence.reading
    for receipt in map(reader.receipt, target.grounds):
        if receipt.type is not now.evidence_type or not receipt.locator or not receipt.observed_at:
            continue
        if now.evidence_type is EvidenceType.FILE and receipt.locator == now.locator:
            moved = glance(reader, [target], root=session.root, permissions=session.store.permissions)
            return bool(moved) or receipt.state is not ReceiptState.HELD
        if seen.capture and receipt.locator.partition("#")[0] == now.locator.partition("#")[0]:
            return receipt.observed_at < seen.at and not backing.has_words(seen.capture.claim.text, target.claim.text)
    return False
