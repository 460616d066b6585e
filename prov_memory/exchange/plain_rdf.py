"""Loading a file of plain RDF: as a claim for each statement, or with no class as one graph that can be cited.

In a file's next version, an unchanged statement is left alone, even if somebody has since ended its claim. A new value
of a single-valued property supersedes the one that is gone, and other statements that are gone are retracted. A blank
node is a subject of its own, so erasing the subject that leads to it leaves its statements.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from prov_memory.belief import authority
from prov_memory.belief.stored_claim import StoredClaim
from prov_memory.errors import InvalidInputError
from prov_memory.exchange import wording
from prov_memory.exchange.adopting import adopt
from prov_memory.ledger.erased_hashes import was_erased
from prov_memory.model import limits
from prov_memory.model.enums import EvidenceType, Method, NoteRole, Source, Status, Verb
from prov_memory.model.evidence import EvidenceRecord, Observed
from prov_memory.model.filters import Selection
from prov_memory.model.names import is_iri, name_key
from prov_memory.model.progress import Progress, tracked
from prov_memory.model.reports import LoadReport
from prov_memory.model.strings import digest, fingerprint, one_line, storable
from prov_memory.model.values import Value, ValueType
from prov_memory.rdf import foreign, iris
from prov_memory.rdf.blank_nodes import is_blank, skolemized
from prov_memory.rdf.terms import Literal, Quad, Triple, ntriples
from prov_memory.rdf.vocab import term
from prov_memory.store.writer import Writer
from prov_memory.writing import rulings
from prov_memory.writing.actor import Actor
from prov_memory.writing.draft import draft
from prov_memory.writing.remember import Prepared, write

_ENDINGS = (Verb.RETRACT, Verb.SUPERSEDE)


class PlainFile(NamedTuple):
    """A file's triples, where it is, and who says so. Files with the same `by` are versions of each other."""

    triples: Sequence[Triple]
    locator: str
    by: str


class _Statement(NamedTuple):
    """A triple as a claim has it."""

    subject: str
    predicate: str
    value: Value

    @property
    def key(self) -> "_Statement":
        """The same for two that are one triple."""
        value = Value(name_key(self.value.lexical), ValueType.REF) if self.value.type is ValueType.REF else self.value
        return _Statement(name_key(self.subject), name_key(self.predicate), value)

    @property
    def place(self) -> tuple[str, str, str | None]:
        """The same for two of which one can take the other's place."""
        return name_key(self.subject), name_key(self.predicate), self.value.language


def load_plain(writer: Writer, file: PlainFile, source: Source | None, progress: Progress | None) -> LoadReport:
    """Load a file into the writer's scope."""
    base = writer.tables.meta("base")
    try:
        for _, _, value in file.triples:
            foreign.require_sound(value)
    except InvalidInputError as error:
        raise InvalidInputError(f"cannot load {one_line(file.locator)}: {error}") from None
    triples = skolemized(file.triples, base, digest(writer.scope, name_key(file.by)))
    content = fingerprint(ntriples(sorted(triples, key=str)))
    if source:
        return _Loading(writer, file, source, content).of(triples, progress)
    document, asserter = iris.document(base, file.locator), iris.agent(base, name_key(file.by))
    (nanopub,) = foreign.nanopubs_in(_as_nanopub(triples, document, asserter, content))
    report = adopt(writer, [nanopub], None, accept=False, progress=progress)
    return replace(report, statements=len(triples), iri=nanopub.iri)


def _as_nanopub(triples: Sequence[Triple], document: str, asserter: str, content: str) -> Iterator[Quad]:
    """The triples as the assertion of a nanopublication, which is then kept, cited and erased like anybody's."""
    iri = f"urn:prov-memory:file:{digest(document, asserter, content)}"
    head, assertion, provenance, pubinfo = (f"{iri}#{name}" for name in ("Head", "assertion", "provenance", "pubinfo"))
    yield iri, term("rdf:type"), term("np:Nanopublication"), head
    for link, graph in (("Assertion", assertion), ("Provenance", provenance), ("PublicationInfo", pubinfo)):
        yield iri, term(f"np:has{link}"), graph, head
    yield from ((*triple, assertion) for triple in triples)
    yield assertion, term("prov:wasDerivedFrom"), document, provenance
    yield assertion, term("prov:wasAttributedTo"), asserter, provenance
    yield iri, term("dct:isVersionOf"), document, pubinfo


class _Loading:
    """Makes the claims of a file agree with its present version."""

    def __init__(self, writer: Writer, file: PlainFile, source: Source, content: str) -> None:
        self._writer, self._file, self._source = writer, file, source
        self._scope, self._base = writer.scope, writer.tables.meta("base")
        self._evidence = EvidenceRecord(
            evidence_type=EvidenceType.DOCUMENT, locator=file.locator, fingerprint=content, observed_at=writer.now
        )
        self._ended = 0

    def of(self, triples: Sequence[Triple], progress: Progress | None) -> LoadReport:
        """Write the new statements, and end the claims of those that are gone."""
        # Types come first, since the scope's shapes choose by them what to check.
        ordered = sorted(triples, key=lambda triple: triple[1] != term("rdf:type"))
        fitting = [(each, triple) for triple in ordered if (each := self._statement(triple))]
        stated = {each.key: (each, triple) for each, triple in fitting}
        earlier = dict(self._earlier())
        new = [pair for key, pair in stated.items() if key not in earlier]
        self._allow_many(list(stated))
        gone = {key: stored for key, stored in earlier.items() if key not in stated and not _has_ended(stored)}
        single = {each.place for each, _ in new if not self._writer.fold.rules.many(self._scope, each.predicate)}
        replaced = {key.place: stored for key, stored in gone.items() if key.place in single}
        for key, stored in gone.items():
            if replaced.get(key.place) is not stored:
                self._end(stored, Verb.RETRACT)
        labels, added = self._labels(triples), 0
        for each, triple in tracked(new, progress, "Loading", len(new)):
            old = replaced.pop(each.place, None)
            claim = self._write(each, wording.in_words(triple, labels, wording.LABELS), old)
            added += claim is not None
            if old and claim:
                self._end(old, Verb.SUPERSEDE, other=claim.iri, valid_until=self._writer.now)
            elif old:
                self._end(old, Verb.RETRACT)
        if self._ended:
            self._writer.note(self._writer.change, NoteRole.REASON, "the file that was loaded no longer says so")
        counts = {"statements": len(triples), "ended": self._ended, "skipped": len(triples) - len(fitting)}
        return LoadReport(added, 0, len(fitting) - added, claims=added, **counts)  # type: ignore[arg-type]

    def _statement(self, triple: Triple) -> _Statement | None:
        """None if no claim can have this triple: it is in a reserved vocabulary, or past the limits."""
        subject, predicate, value = triple
        if any(isinstance(each, str) and iris.is_reserved(self._base, each) for each in triple):
            return None
        if not all(is_iri(each) and len(each) <= limits.NAME for each in (subject, predicate)):
            return None
        text = value.lexical if isinstance(value, Literal) else value
        if len(text) > limits.NOTE or storable(text) != text:
            return None
        names = (iris.plain_name(self._base, self._scope, each) for each in (subject, predicate))
        if isinstance(value, Literal):
            return _Statement(next(names), next(names), Value.of_literal(*value))
        name = iris.plain_name(self._base, self._scope, value)
        return _Statement(
            next(names), next(names), Value.of_iri(value) if name == value else Value(name, ValueType.REF)
        )

    def _earlier(self) -> Iterator[tuple[_Statement, StoredClaim]]:
        """The claims of earlier versions, but for those that a version ended. What others ended is not revived."""
        by = name_key(self._file.by)
        mine = Selection(by=by, sources=frozenset({self._source}), methods=frozenset({Method.IMPORTED}))
        for stored in self._writer.tables.every(mine, [self._scope]):
            claim, dropped = stored.claim, any(name_key(each.by) == by for each in stored.revised_by(*_ENDINGS))
            if claim.subject and claim.predicate and claim.value and not dropped:
                yield _Statement(claim.subject, claim.predicate, claim.value).key, stored

    def _allow_many(self, stated: list[_Statement]) -> None:
        """Where the file itself gives a subject several values, and the scope has no rule, they are no conflict."""
        rules, values = self._writer.fold.rules, {each.place: each.value.key for each in stated}
        for predicate in sorted({each.predicate for each in stated if values[each.place] != each.value.key}):
            if not (rules.declaration(self._scope, predicate) or rules.many(self._scope, predicate)):
                at_stake = rulings.settled_by(self._writer, predicate)
                if not authority.objection(self._source, at_stake, cites_person=False):
                    self._actor().rule(Verb.DECLARE, predicate=predicate, many=True, changes=False, file=self._file.by)

    def _labels(self, triples: Sequence[Triple]) -> dict[str, str]:
        """A label in English or in no language wins. A blank node without one is called by the way to it."""
        ranked = sorted(triples, key=lambda each: ((getattr(each[2], "language", None) or "en")[:2] == "en", str(each)))
        labels = wording.labels_in(ranked, wording.LABELS)
        for (subject, predicate, value), original in zip(triples, self._file.triples, strict=True):
            if is_blank(original[2]) and not is_blank(original[0]):
                owner = wording.in_words((subject, predicate, Literal("")), labels, ())
                labels.setdefault(str(value), f"({owner.strip()})")
        return labels

    def _write(self, statement: _Statement, text: str, old: StoredClaim | None) -> StoredClaim | None:
        writer = self._writer
        fields = {"text": text, "source": self._source, "method": Method.IMPORTED, "by": self._file.by}
        drafted = draft(
            fields | statement._asdict(), agent=writer.author.agent, principal=writer.author.access.principal
        )
        if was_erased(writer.tables, self._scope, drafted.record):
            return None
        prepared = Prepared(drafted, [Observed(self._evidence, None)], f"cannot load {one_line(self._file.locator)}: ")
        return write(writer, prepared.with_fields(revises=old and old.iri))

    def _end(self, stored: StoredClaim, verb: Verb, **details: object) -> None:
        """If somebody stronger has backed the claim, this is only a challenge."""
        if not any(each.by == self._file.by for each in stored.challenges):
            actor = self._actor()
            self._ended += actor.overrule([stored])
            actor.revise(verb, [stored], None, **details)

    def _actor(self) -> Actor:
        return Actor(self._writer, self._source, self._file.by, None, [], [])


def _has_ended(stored: StoredClaim) -> bool:
    return stored.withdrawn or stored.state.status in (Status.SUPERSEDED, Status.EXPIRED)
