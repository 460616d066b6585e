"""Which records an erasure destroys. It reads records alone, so it reaches those that never took effect too."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field

from prov_memory.erasure.traces import Traces
from prov_memory.model.enums import Method, NoteRole
from prov_memory.model.evidence import Reading
from prov_memory.model.names import name_key
from prov_memory.model.records import Act, Addendum, Body, Entry, Justification, Note, Revision, Rule, Statement
from prov_memory.model.redaction import anonymous, skeleton
from prov_memory.model.values import ValueType

Entries = Callable[[], Iterable[Entry]]
"""Gives all the records, oldest first, as often as it is called."""


@dataclass(frozen=True)
class Wanted:
    """What was asked for. Subjects and asserters are keys of names, and are those of `scope`."""

    scope: str
    claims: Collection[str] = ()
    subjects: Collection[str] = ()
    asserters: Collection[str] = ()
    everything: bool = False

    def covers(self, entry: Entry) -> bool:
        """Whether a record is a claim that was asked for."""
        body = entry.body
        if not isinstance(body, Statement):
            return False
        if entry.iri in self.claims or entry.envelope.scope != self.scope:
            return entry.iri in self.claims
        thing = body.value.lexical if body.value and body.value.type is ValueType.REF else None
        return self.everything or _among([body.by], self.asserters) or _among([body.subject, thing], self.subjects)


def _among(names: Iterable[str | None], keys: Collection[str]) -> bool:
    return bool(keys) and any(name_key(name) in keys for name in names if name)


@dataclass
class Plan:
    """What an erasure will do."""

    claims: dict[str, Entry] = field(default_factory=dict)
    """Those that were asked for, and the summaries of them."""
    stand_ins: dict[str, tuple[Entry, Body]] = field(default_factory=dict)
    """Each record that goes, with what is left of it."""
    repeating: list[str] = field(default_factory=list)
    """Claims that stay, though their own words repeat something erased."""
    traces: Traces = field(default_factory=Traces)


def plan(entries: Entries, wanted: Wanted, elsewhere: Collection[str] = ()) -> Plan:
    """Work out an erasure. Claims in `elsewhere` were written about an erased subject, but have moved to another."""
    links = _Links(entries())
    seeds = [entry.iri for entry in entries() if wanted.covers(entry) and entry.iri not in elsewhere]
    doomed = links.reached(seeds, links.summaries)
    result = Plan({entry.iri: entry for entry in entries() if entry.iri in doomed and not entry.envelope.stands_for})
    evidence = {iri for claim in doomed for iri in links.evidence.get(claim, ())}
    _collect_traces(result, entries, wanted, evidence)
    # Another scope's excerpts are searched only where they belong to a claim that rests on an erased one.
    near = {iri for claim in links.reached(seeds, None) for iri in links.evidence.get(claim, ())}
    scopes = {wanted.scope, *(entry.envelope.scope for entry in result.claims.values() if wanted.covers(entry))}
    changes: set[str] = set()
    for entry in entries():
        body, in_scope = entry.body, entry.envelope.scope in scopes
        if isinstance(body, Reading) and (in_scope or entry.iri in near) and result.traces.found_in(body.locator):
            evidence.add(entry.iri)
        elif isinstance(body, Note) and (in_scope or body.about in near) and result.traces.found_in(body.text):
            (evidence if body.role is NoteRole.EXCERPT else changes).add(body.about)
        elif isinstance(body, Act):
            theirs = entry.envelope.scope == wanted.scope and _among([body.by], wanted.asserters)
            if theirs or _acts_on(body, doomed, any) or _names(entry, wanted):
                changes.add(entry.envelope.change)
            if theirs or _acts_on(body, doomed, all):
                evidence.update(iri for iri in body.cites if iri in links.readings)
        elif isinstance(body, Statement) and entry.iri not in doomed and result.traces.found_in(*_words_of(body)):
            result.repeating.append(entry.iri)
    gone = doomed | evidence | changes
    for entry in entries():
        left = _left(entry, wanted, gone, result.traces if entry.envelope.scope in scopes else Traces())
        if left is not None and (left != entry.body or not entry.envelope.stands_for):
            result.stand_ins[entry.iri] = entry, left
    return result


class _Links:
    """What rests on each claim, and what evidence each has."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self.evidence: dict[str, list[str]] = {}
        self.summaries: set[str] = set()
        self.readings: set[str] = set()
        self._dependents: dict[str, list[str]] = {}
        for entry in entries:
            if isinstance(body := entry.body, Reading):
                self.readings.add(entry.iri)
            elif isinstance(body, Statement | Justification):
                claim = body.claim if isinstance(body, Justification) else entry.iri
                for premise in body.premises:
                    self._dependents.setdefault(premise, []).append(claim)
                if body.evidence:
                    self.evidence.setdefault(claim, []).extend(body.evidence)
                if isinstance(body, Statement) and body.method is Method.SUMMARIZED:
                    self.summaries.add(claim)

    def reached(self, seeds: Iterable[str], through: Collection[str] | None) -> set[str]:
        """These claims and what rests on them; or of the latter, only what is reached through the given claims."""
        found, pending = set(), list(seeds)
        while pending:
            if (claim := pending.pop()) not in found:
                found.add(claim)
                pending += [each for each in self._dependents.get(claim, ()) if through is None or each in through]
        return found


def _collect_traces(result: Plan, entries: Entries, wanted: Wanted, evidence: set[str]) -> None:
    for name in (*wanted.subjects, *wanted.asserters):
        result.traces.add_name(name)
    for entry in entries():
        if entry.iri in result.claims and isinstance(entry.body, Statement):
            result.traces.add_text(entry.body.text)
            result.traces.add_text(entry.body.value.lexical if entry.body.value else None)
        elif isinstance(entry.body, Note) and entry.body.about in evidence:
            result.traces.add_marks(entry.body.text)


def _words_of(claim: Statement) -> list[str | None]:
    notes = [doubt.note for doubt in claim.doubts] + [value for _, value in claim.metadata if isinstance(value, str)]
    condition = claim.horizon.condition if claim.horizon else None
    return [claim.text, claim.subject, claim.value.lexical if claim.value else None, claim.context, condition, *notes]


def _acts_on(act: Act, claims: set[str], quantifier: Callable[[Iterable[bool]], bool]) -> bool:
    return isinstance(act, Revision) and bool(act.claims) and quantifier(each in claims for each in act.claims)


def _names(entry: Entry, wanted: Wanted) -> bool:
    """Whether a record is a rule about an erased name."""
    rule = entry.body
    if not isinstance(rule, Rule) or entry.envelope.scope != wanted.scope:
        return False
    return _among([rule.subject, rule.into], wanted.subjects) or _among([rule.asserter], wanted.asserters)


def _left(entry: Entry, wanted: Wanted, gone: set[str], traces: Traces) -> Body | None:
    """What is left of a record that must go; None if it stays as it is."""
    body, envelope = entry.body, entry.envelope
    own = envelope.scope == wanted.scope
    match body:
        case Statement() | Reading():
            goes = entry.iri in gone
        case Note():
            goes = body.about in gone
        case Addendum():
            goes = body.claim in gone or traces.found_in(*(doubt.note for doubt in body.doubts))
        case Revision() if body.subject or body.context:
            goes = _acts_on(body, gone, all) or traces.found_in(body.context) or _among([body.subject], wanted.subjects)
        case _:
            goes = _names(entry, wanted)
    if goes or (own and wanted.everything and not isinstance(body, Statement)):
        return skeleton(body)
    names = [envelope.agent, envelope.principal, getattr(body, "by", None)]
    if own and not isinstance(body, Statement | Reading | Note) and _among(names, wanted.asserters):
        return anonymous(body, lambda name: _among([name], wanted.asserters))
    return None
