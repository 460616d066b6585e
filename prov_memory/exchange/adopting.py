"""Taking in foreign nanopublications: holding them, making claims of them if asked, and honouring retractions."""

from collections.abc import Sequence

from msgspec.structs import replace

from prov_memory.belief import authority
from prov_memory.belief.holdings import holdings, retraction
from prov_memory.belief.node import Node
from prov_memory.belief.tables import Link
from prov_memory.exchange.keeping import kept, must_seal
from prov_memory.exchange.signers import key_in
from prov_memory.model.draft import draft
from prov_memory.model.enums import EvidenceType, Method, NoteRole, ReceiptState, Source, Verb
from prov_memory.model.evidence import Reading
from prov_memory.model.progress import Progress, tracked
from prov_memory.model.records import Check, Entry, Holding, Revision, in_parts
from prov_memory.model.reports import LoadReport
from prov_memory.rdf import wording
from prov_memory.rdf.foreign import Foreign, refusal
from prov_memory.rdf.iris import nanopub_of
from prov_memory.rdf.vocab import DEFAULT_BASE
from prov_memory.receipts.observe import Observed
from prov_memory.receipts.spans import excerpt_of
from prov_memory.storage.bars import is_barred
from prov_memory.writing.remember import Prepared, write
from prov_memory.writing.writer import Writer


def adopt(
    writer: Writer, nanopubs: Sequence[Foreign], source: Source | None, *, accept: bool, progress: Progress | None
) -> LoadReport:
    """Hold each in the handle's scope. One that was erased there stays out."""
    tables, scope = writer.tables, writer.scope
    held: list[tuple[Foreign, str, bool]] = []
    sealed = 0
    for nanopub in tracked(nanopubs, progress, "Loading", len(nanopubs)):
        if nanopub.iri.startswith((tables.meta("base"), DEFAULT_BASE)):
            raise refusal(nanopub.iri, "it is named under a store's base, but was not written by prov-memory")
        if is_barred(tables, scope, nanopub.holding.digest or ""):
            continue
        writer.place = str(refusal(nanopub.iri, ""))
        body = replace(nanopub.holding, accepted=accept and bool(nanopub.holding.retracts))
        same = [e.iri for e, had in _held(writer, nanopub.iri) if had in (body, replace(body, accepted=True))]
        sealed += not same and must_seal(tables, nanopub)
        holder = same[0] if same else writer.hold(body, kept(tables, nanopub))
        held.append((nanopub, holder, not same))
    waiting = {name for name in {name for each, _, _ in held for name in each.holding.retracts} if honour(writer, name)}
    claims = {_claim(writer, nanopub, holder, source) for nanopub, holder, _ in held if source} - {None}
    new = [nanopub for nanopub, _, is_new in held if is_new]
    idle = sum(not accept and not waiting.isdisjoint(nanopub.holding.retracts) for nanopub in new)
    return LoadReport(len(new) - idle, idle, len(nanopubs) - len(new), claims=len(claims), sealed=sealed)


def _held(writer: Writer, name: str) -> list[tuple[Entry, Holding]]:
    return [(entry, body) for entry, body in holdings(writer.tables, name) if entry.envelope.scope == writer.scope]


def _claim(writer: Writer, nanopub: Foreign, holder: str, source: Source | None) -> str | None:
    """The claim that a nanopublication makes. A retraction makes none, and nor does one that is retracted."""
    holding, text, made = nanopub.holding, wording.words(nanopub), wording.created(nanopub)
    if holding.retracts or retraction(writer.tables, writer.scope, nanopub.iri, holding.key):
        return None
    fields = {"text": text, "source": source, "method": Method.IMPORTED, "by": wording.author(nanopub)}
    seen = made if made and made <= writer.now else None
    drafted = draft(fields | {"observed_at": seen}, agent=writer.author.agent, principal=writer.author.gate.principal)
    if is_barred(writer.tables, writer.scope, drafted.statement):
        return None
    for node in _resting_on(writer, writer.tables.linked(holder, Link.CITES)):
        if (node.scope, node.claim.source, node.claim.text) == (writer.scope, source, drafted.statement.text):
            return node.iri  # whatever has become of it since: loading a file again revives nothing
    reading = Reading(
        evidence_type=EvidenceType.DOCUMENT,
        locator=nanopub.iri,
        fingerprint=holding.digest or "",
        observed_at=writer.now,
        holding=holder,
    )
    return write(writer, Prepared(drafted, [Observed(reading, excerpt_of(text))], str(refusal(nanopub.iri, "")))).iri


def _resting_on(writer: Writer, readings: Sequence[str]) -> list[Node]:
    return writer.fold.nodes(dict.fromkeys(c for iri in readings for c in writer.tables.linked(iri, Link.EVIDENCE)))


def honour(writer: Writer, name: str) -> bool:
    """Withdraw what rests on the nanopublication `name`, if a retraction binds it. Tells whether one still waits."""
    tables, done = writer.tables, []
    for entry, body in _held(writer, name):
        done.append(found := retraction(tables, writer.scope, name, body.key))
        if found:
            _lose(writer, tables.linked(entry.iri, Link.CITES), *found)
    own = writer.fold.node(nanopub_of(name) + "#assertion")
    if own and own.scope == writer.scope and (row := tables.row(own.iri)):
        done.append(found := retraction(tables, writer.scope, name, key_in(row.trig)))
        if found:
            _withdraw(writer, own, *found)
    return not (done and all(done))


def _lose(writer: Writer, readings: list[str], by: Entry, holding: Holding) -> None:
    """The evidence is gone, and a claim that was only the nanopublication's own words is retracted with it."""
    for node in _resting_on(writer, readings):
        standing = [g.iri for g in node.grounds if g.iri in readings and g.state is not ReceiptState.LOST]
        for part in in_parts(standing):
            writer.add(Check(evidence=part, state=ReceiptState.LOST), node.scope)
        bare = not node.premises and all(ground.state is ReceiptState.LOST for ground in node.grounds)
        if bare and node.claim.method is Method.IMPORTED and node.scope == writer.scope:
            _withdraw(writer, node, by, holding)


def _withdraw(writer: Writer, node: Node, by: Entry, holding: Holding) -> None:
    """The signer has the claim's own standing, so against somebody stronger who backed it this is a challenge."""
    earlier = (entry.body for entry in writer.tables.linked_entries(node.iri, Link.ABOUT))
    if node.erased or node.withdrawn or any(isinstance(each, Revision) and by.iri in each.cites for each in earlier):
        return
    source = node.claim.source
    applied = holding.accepted or not authority.objection(source, authority.stake(node), cites_person=False)
    who = writer.author.gate.principal if holding.accepted else node.claim.by
    writer.add(Revision(verb=Verb.RETRACT, source=source, by=who, applied=applied, cites=(by.iri,), claims=(node.iri,)))
    if not writer.reader.note(writer.change, NoteRole.REASON):
        writer.note(writer.change, NoteRole.REASON, "a nanopublication that was loaded retracts it")
