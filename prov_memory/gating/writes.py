"""Writing what the gate grants: one change for each request."""

from dataclasses import replace
from typing import NamedTuple

from prov_memory.belief.node import Node
from prov_memory.errors import InvalidInputError
from prov_memory.gating import repeats, standing
from prov_memory.gating.classing import judged
from prov_memory.gating.granted import HEARSAY, Ask, Granted, Verdict
from prov_memory.model import limits
from prov_memory.model.answers import Change
from prov_memory.model.claim import Claim
from prov_memory.model.draft import DEFAULT_KIND, Draft, asserter, draft
from prov_memory.model.enums import LIVE, Kind, NoteRole, Source, Verb
from prov_memory.model.filters import Selection
from prov_memory.model.names import id_of
from prov_memory.model.text import clipped, optional
from prov_memory.recall.reader import Reader
from prov_memory.recall.search import best
from prov_memory.storage.bars import is_barred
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

    def change(writer: Writer) -> Stored:
        told = replace(verdict, notes=list(verdict.notes))
        nodes = [written(writer, told.claim, told.notes)]
        nodes += _reading_of(writer, told, nodes[0])
        writer.finish()
        return Stored(list(map(writer.reader.claim, nodes)), told.notes, _related(writer.reader, ask, nodes))

    return session.write(change)


def drafted(writer: Writer, granted: Granted) -> Draft:
    """Read the fields of a granted claim. Raises `InvalidInputError`, also if its words were erased."""
    fields = {**granted.fields, "text": granted.text, "source": granted.source}
    fields["derived_from"] = [node.iri for node in granted.premises]
    read = draft(fields, agent=writer.author.agent, principal=writer.author.gate.principal)
    if is_barred(writer.tables, writer.scope, read.statement):
        raise InvalidInputError("these words were erased from this scope, and a model cannot bring them back")
    return read


def written(writer: Writer, granted: Granted, notes: list[str]) -> Node:
    """Write one granted claim, or add to the one that it repeats."""
    prepared = Prepared(drafted(writer, granted), granted.observed)
    known = repeated(writer, prepared.draft.statement, writer.scope)
    if known is None:
        return write(writer, prepared)
    if granted.backing and HEARSAY in known.claim.doubts and known.state.status.is_live and not known.state.marks:
        # A doubt never leaves a claim, so hearsay that now has its quote gives way to a claim without the doubt.
        Actor(writer, Source.RELAYED, writer.author.agent, None, [], []).revise(Verb.RETRACT, [known])
        writer.note(writer.change, NoteRole.REASON, "stored again, with the person's words")
        writer.finish()
        return write(writer, prepared)
    allowed = repeats.addition(known, granted, prepared, notes)
    return write(writer, allowed) if allowed else known


def _reading_of(writer: Writer, verdict: Verdict, quotation: Node) -> list[Node]:
    reading = verdict.reading
    return (
        [written(writer, replace(reading, premises=[*reading.premises, quotation]), verdict.notes)] if reading else []
    )


def _related(reader: Reader, ask: Ask, nodes: list[Node]) -> list[Claim]:
    known = {iri for node in nodes for iri in (node.iri, *node.premises)}
    query = " ".join(filter(None, (ask.fields.get("subject"), ask.fields.get("predicate"), ask.text, ask.quote)))
    found = best(reader, query, _NOTES_ONLY, _RELATED + len(known))
    return [reader.claim(node) for node in found if node.iri not in known][:_RELATED]


def revised(session: Session, verb: Verb, claim: str, ask: Ask, reason: str | None) -> Stored:
    """Use a verb with the standing that its grounds are granted. For `resolve`, `claim` is the one to keep."""
    replacing = verb in standing.REPLACING
    with session.reading() as reader:
        old = reader.find(claim)
        if "value" in ask.fields:
            about = {"subject": old.state.subject, "predicate": old.claim.predicate}
            if not all(about.values()):
                raise InvalidInputError("that claim has no subject and predicate to give a value to; leave out value")
            ask = replace(ask, fields=about | ask.fields)
        verdict = judged(session, reader, ask)
        objection = standing.objection(session, reader, verdict.claim, verb, old)
    granted = verdict.claim

    def revision(writer: Writer) -> Stored:
        actor = _actor(writer, granted, standing.acting_class(granted, verb, old), old, reason)
        actor.objection = objection
        if replacing:
            drafted(writer, granted)
            fields = {name: value for name, value in granted.fields.items() if name != "by"}
            if old.claim.source is Source.MODEL and old.claim.kind is Kind.HYPOTHESIS:  # what replaces a guess is none
                fields.setdefault("kind", DEFAULT_KIND[granted.source])
            if objection or (granted.backing and granted.backing.at < old.start):
                fields.pop("observed_at", None)
            change = revise.substitute(actor, verb, claim, granted.text, fields)
        elif verb is Verb.RESOLVE:
            change = rulings.resolve(actor, claim, claim)
        else:
            change = (revise.retract if verb is Verb.RETRACT else revise.fulfil)(actor, claim)
        nodes, told = [], replace(verdict, notes=list(verdict.notes))
        if replacing and change.applied and change.claim:
            new = writer.find(change.claim)
            if HEARSAY in new.state.added_doubts and granted.is_hearsay:
                raise InvalidInputError(f"the replacement repeats {id_of(new.iri)}; give the person's words as quote")
            nodes = _reading_of(writer, told, new)
            writer.finish()
        notes = told.notes if replacing and change.applied else _standing(ask, verdict, actor.source)
        return Stored([writer.reader.claim(node) for node in nodes], notes, [], change)

    return session.write(revision)


def _actor(writer: Writer, granted: Granted, source: Source, old: Node, reason: str | None) -> Actor:
    """A reason is shown as what the actor said, so in a person's name it says whose words it is."""
    agent = writer.author.agent
    named = granted.fields if source is granted.source else {}
    by = asserter(named, source, agent=agent, principal=writer.author.gate.principal)
    said = optional(reason, "reason", limits.NOTE)
    if said and by != agent:
        said = clipped(f"in {agent}'s words: {said}", limits.NOTE)
    premises = writer.fold.nodes(dict.fromkeys(node.iri for node in granted.premises if node.iri != old.iri))
    return Actor(writer, source, by, said, granted.observed, premises)


def _standing(ask: Ask, verdict: Verdict, acted_as: Source) -> list[str]:
    """Of a request that stored no claim, only the class that it acted as matters."""
    granted = verdict.claim
    if granted.is_hearsay:
        return [f"You acted as {acted_as}, unverified: no captured turn of the person was found for `quote`."]
    if granted.source is Source.MODEL and ask.source is not Source.MODEL:
        return [note.replace("Stored as", "You acted as") for note in verdict.notes[:1]]
    return []
