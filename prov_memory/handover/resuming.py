"""`resume`: take up a hand-over, and say what has changed since it was written."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from prov_memory.belief.fold import ground_of
from prov_memory.belief.node import Node
from prov_memory.belief.tables import Link
from prov_memory.erasure.prune import was_pruned
from prov_memory.errors import InvalidInputError, NotFoundError
from prov_memory.handover import copies
from prov_memory.handover.entries import CapsuleEntry, Ended, Reason, unsealed
from prov_memory.handover.unpacking import Unpacked
from prov_memory.model import echo, limits
from prov_memory.model.capsule import Resumption
from prov_memory.model.draft import Draft, draft
from prov_memory.model.enums import DoubtReason, Kind, Method, ReceiptState, Source, Status, Verb
from prov_memory.model.records import Addendum, Check, Rule, Statement
from prov_memory.model.result import Listing
from prov_memory.model.text import digest, one_line
from prov_memory.model.values import Doubt, Horizon
from prov_memory.rdf import iris
from prov_memory.receipts.observe import Observed
from prov_memory.storage.bars import is_barred
from prov_memory.writing.check import check
from prov_memory.writing.remember import Prepared, write
from prov_memory.writing.session import Session
from prov_memory.writing.writer import Writer

_EDITED = "from a hand-over entry that was edited or not sealed"
_AS_FLAGGED: dict[str, Any] = {"source": Source.MODEL, "kind": Kind.HYPOTHESIS, "method": Method.IMPORTED}
_FREE_TEXT = "from a free-text hand-over"


def resume(session: Session, unpacked: Unpacked) -> Resumption:
    """Write what this store lacks as one change, then check the receipts."""

    def change(writer: Writer) -> tuple[dict[str, Status | None], list[str], list[str]]:
        arrival = _Arrival(writer, unpacked.ended)
        said = arrival.entries(unpacked.claims, unpacked.premises) | dict(arrival.notes(unpacked.notes))
        ended = copies.end(writer, unpacked.ended) if unpacked.ended else []
        writer.finish()
        arrival.keep_disputes_in_mind()
        return said, ended, list(arrival.unverified)

    said, ended, unverified = session.write(change)
    report = check(session, everything=False, rerun=False, budget_s=None)
    with session.reading() as reader:
        claims = {iri: reader.claim(reader.find(iri)) for iri in (*said, *ended, *unverified)}
    changed = [iri for iri, status in said.items() if status not in (None, claims[iri].status)]
    return Resumption(
        claims=Listing(claims[iri] for iri in said),
        changed=Listing(claims[iri] for iri in dict.fromkeys([*changed, *ended])),
        unverified=Listing(claims[iri] for iri in unverified),
        check=report,
    )


class _Arrival:
    """Finds or writes a claim here for each part of a hand-over."""

    def __init__(self, writer: Writer, ended: Ended | None) -> None:
        self._writer, self._ended = writer, ended
        writer.foreign = True
        self._here: dict[str, Node] = {}
        """The claim here for each entry, by the entry's IRI."""
        self._disputed: list[Node] = []
        self.unverified: dict[str, None] = {}

    def notes(self, notes: list[str]) -> Iterable[tuple[str, Status | None]]:
        """Free text is a model's, unless it is a line of a capsule's Markdown whose claim is here with those words."""
        for note in notes:
            address, words = echo.echoed(note) or (None, note)
            with suppress(NotFoundError, InvalidInputError):
                if address and one_line((node := self._writer.find(address)).claim.text) == one_line(words):
                    yield node.iri, None if "STALE: " in note or "DISPUTED: " in note else Status.ACTIVE
                    continue
            rest = echo.without_echoes(words, lambda _: None)
            if (words := rest.text if rest else words) and not self._barred(words):
                yield self._flagged(words, _FREE_TEXT, ()).iri, None

    def entries(self, claims: list[dict[str, Any]], premises: list[dict[str, Any]]) -> dict[str, Status | None]:
        """Take in all entries. Gives the IRI here of each of `claims`, with the status that its entry had."""
        read = [(given, unsealed(given)) for given in (*claims, *premises)]
        erased = self._erased(read)
        read = [(given, entry) for given, entry in read if id(given) not in erased]
        claims = [given for given in claims if id(given) not in erased]
        flagged = {id(given): self._edited(given) for given, entry in read if entry is None}
        sound = [entry for _, entry in read if entry]
        for entry in sound:
            if known := self._known(entry):
                self._here[entry.iri] = known
                self._add_doubts(known, entry.doubts)
                if copies.is_copy(self._writer, known) and known.state.status.is_live:
                    copies.follow(self._writer, known, entry)
        new = [entry for entry in sound if entry.iri not in self._here]
        self._write_in_order(new)
        for entry in new:
            self._complete(entry)
        found = ((self._here[e.iri], e.status) if e else (flagged[id(given)], None) for given, e in read[: len(claims)])
        return {node.iri: status for node, status in found}

    def keep_disputes_in_mind(self) -> None:
        """A claim whose rival did not arrive, or not as it was, has not won."""
        for node in self._disputed:
            if node.state.status is not Status.DISPUTED:
                self._add_doubts(node, (Doubt(DoubtReason.CONFLICT, "it was disputed at the hand-over"),))

    def _barred(self, text: str, by: str | None = None) -> bool:
        """Whether these words were erased here, as this asserter's or as they would be if they came in flagged."""
        writer = self._writer
        claims = (
            Statement(text=text, by=name, **_AS_FLAGGED) for name in {by or writer.author.agent, writer.author.agent}
        )
        return any(is_barred(writer.tables, writer.scope, claim) for claim in claims)

    def _erased(self, read: list[tuple[dict[str, Any], CapsuleEntry | None]]) -> set[int]:
        """The entries whose claims were erased here, and all that rest on them, which may repeat their words."""
        resting: dict[str, list[dict[str, Any]]] = {}
        pending = []
        for given, entry in read:
            for premise in (iri for reason in entry.reasons for iri in reason.premises) if entry else ():
                resting.setdefault(premise, []).append(given)
            if self._barred(given["text"], entry.by if entry else None) or (
                entry
                and any(
                    node.erased and not was_pruned(self._writer.tables, node.iri) for node in self._namesakes(entry)
                )
            ):
                pending.append(given)
        erased: set[int] = set()
        for given in pending:
            if id(given) not in erased:
                erased.add(id(given))
                pending += resting.get(str(given.get("iri")), ())
        return erased

    def _namesakes(self, entry: CapsuleEntry) -> list[Node]:
        """The claim itself, and its copies from earlier hand-overs, as far as this handle sees them."""
        writer = self._writer
        nodes = writer.fold.nodes(
            [entry.iri, entry.first_iri, *writer.tables.linked(digest(entry.first_iri), Link.HANDED)]
        )
        return [node for node in nodes if writer.author.gate.sees(node.scope)]

    def _known(self, entry: CapsuleEntry) -> Node | None:
        """The claim that is here already. If it was withdrawn here, it stays withdrawn."""
        same = (
            each
            for each in self._namesakes(entry)
            if (each.claim.text, each.claim.source) == (entry.text, entry.source)
        )
        return next((each for each in same if not copies.is_outlived(each, self._ended)), None)

    def _add_doubts(self, node: Node, doubts: tuple[Doubt, ...]) -> None:
        lacking = tuple(doubt for doubt in doubts if doubt not in node.state.doubts)
        if lacking and node.scope == self._writer.scope:
            self._writer.add(Addendum(claim=node.iri, doubts=lacking))

    def _write_in_order(self, entries: list[CapsuleEntry]) -> None:
        """Write each entry with its first justification whose premises are here. Any that is left lacks a premise."""
        waiting: dict[str, list[CapsuleEntry]] = {}
        pending = entries[::-1]
        while pending:
            entry = pending.pop()
            lacking = [[iri for iri in reason.premises if iri not in self._here] for reason in entry.reasons]
            if entry.iri in self._here:
                continue
            if all(lacking):
                for missing in lacking:
                    waiting.setdefault(missing[0], []).append(entry)
                continue
            self._here[entry.iri] = self._write(entry, entry.reasons[lacking.index([])])
            pending += waiting.pop(entry.iri, [])
        for entry in entries:
            if entry.iri not in self._here:
                raise InvalidInputError(
                    f"the capsule is damaged: a premise of entry {one_line(entry.id)} was removed; make it again"
                )

    def _complete(self, entry: CapsuleEntry) -> None:
        """Add what could not be written until every entry was here."""
        writer, node = self._writer, self._here[entry.iri]
        self._add_doubts(
            node, tuple(Doubt(DoubtReason.REVISING, f"challenged by {name}") for name in entry.challenged_by)
        )
        if entry.status is Status.DISPUTED:
            self._disputed.append(node)
        for reason in entry.reasons if len(entry.reasons) > 1 else ():
            if all(iri in self._here for iri in reason.premises):
                self._write(entry, reason)
        opposed = {
            other.iri for iri in entry.contradicts if (other := self._here.get(iri)) and other.scope == node.scope
        }
        if opposed := opposed - {node.iri, *node.state.contradicts}:
            writer.add(Addendum(claim=node.iri, contradicts=tuple(sorted(opposed))))
        copies.follow(writer, node, entry)
        if entry.many and entry.predicate and not writer.fold.rules.declaration(node.scope, entry.predicate):
            voice = entry.many
            writer.add(Rule(verb=Verb.DECLARE, source=voice.source, by=voice.by, predicate=entry.predicate, many=True))

    def _write(self, entry: CapsuleEntry, reason: Reason) -> Node:
        premises = [self._here[iri] for iri in reason.premises]
        doubts = entry.doubts
        if entry.source is not Source.MODEL and any(node.iri in self.unverified for node in premises):
            premises = [node for node in premises if node.iri not in self.unverified]  # it cannot rest on a model claim
            doubts += (Doubt(DoubtReason.AUTHORITY, "a premise in the hand-over was edited"),)
        statement = replace(self._statement(entry, reason, summary=bool(premises)), doubts=tuple(dict.fromkeys(doubts)))
        drafted = Draft(statement, derived_from=tuple(node.iri for node in premises))
        observed = [Observed(cited.reading, cited.excerpt) for cited in reason.evidence]
        node = write(self._writer, Prepared(drafted, observed, f"entry {one_line(entry.id)}: "))
        moved = {
            ground_of("", cited.reading).sight for cited in reason.evidence if cited.state is not ReceiptState.HELD
        }
        if stale := sorted(g.iri for g in node.grounds if g.sight in moved and g.state is ReceiptState.HELD):
            self._writer.add(Check(evidence=tuple(stale), state=ReceiptState.STALE))
        return node

    def _statement(self, entry: CapsuleEntry, reason: Reason, *, summary: bool) -> Statement:
        names = "text source kind by subject predicate context conversation metadata owner due confidence"
        fields = {name: getattr(entry, name) for name in (*names.split(), "observed_at", "valid_from", "valid_until")}
        fields |= {
            "method": Method.SUMMARIZED if summary and entry.method is Method.SUMMARIZED else Method.IMPORTED,
            "value": entry.value.to_python() if entry.value else None,
            "horizon": Horizon(reason.until, entry.horizon.condition if entry.horizon else None),
        }
        first = iris.well_formed(entry.first_iri)
        return replace(self._drafted(fields).statement, handed_from=first, handovers=entry.handovers + 1)

    def _edited(self, given: dict[str, Any]) -> Node:
        doubts = []
        for doubt in given["doubts"] if isinstance(given.get("doubts"), list) else ():
            with suppress(InvalidInputError, TypeError):
                doubts.append(Doubt(**doubt))
        node = self._flagged(given["text"], _EDITED, doubts[: limits.DOUBTS - 1])
        if isinstance(iri := given.get("iri"), str):
            self._here.setdefault(iri, node)
        return node

    def _flagged(self, text: str, note: str, doubts: Iterable[Doubt]) -> Node:
        doubts = [Doubt(DoubtReason.AUTHORITY, note), *doubts]
        drafted = self._drafted({"text": text, "doubts": doubts, **_AS_FLAGGED})
        node = write(self._writer, Prepared(Draft(replace(drafted.statement, handovers=1)), []))
        self.unverified[node.iri] = None
        return node

    def _drafted(self, fields: dict[str, Any]) -> Draft:
        author = self._writer.author
        return draft(fields, agent=author.agent, principal=author.gate.principal)
