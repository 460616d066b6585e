"""`erase`: read its arguments, plan the erasure, carry it out, and report what is left to review."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace

from prov_memory.belief.holdings import holdings
from prov_memory.belief.naming import naming
from prov_memory.belief.ordering import upstream_first
from prov_memory.belief.tables import Link
from prov_memory.erasure.destroy import carry_out, entries_of, plan_in, record_erasure
from prov_memory.erasure.persons import Persons
from prov_memory.erasure.phrases import forget_phrases
from prov_memory.erasure.plan import Plan, Wanted
from prov_memory.erasure.traces import Traces
from prov_memory.errors import InvalidInputError
from prov_memory.ledger.reader import Reader, shown
from prov_memory.ledger.tables import Tables
from prov_memory.ledger.ties import Reach
from prov_memory.model import limits
from prov_memory.model.arguments import NOT_GIVEN, claim_refs, name, optional_name, rereadable, several
from prov_memory.model.claim import ClaimRef
from prov_memory.model.enums import Status
from prov_memory.model.filters import Selection
from prov_memory.model.names import id_of, name_key
from prov_memory.model.progress import Progress
from prov_memory.model.records import Body, ClaimRecord, Entry, Holding
from prov_memory.model.reports import ErasureReport
from prov_memory.model.result import Listing
from prov_memory.model.strings import quoted, required, storable
from prov_memory.model.values import Ref
from prov_memory.rdf import iris, sealing
from prov_memory.rdf.terms import Literal
from prov_memory.store.session import Session
from prov_memory.store.writer import Writer

_OWN_HANDLE = "use a handle of that scope (on the command line, --scope before the command)"
_MOST_SOUGHT, _MOST_FOUND = 50, 200


@dataclass(frozen=True)
class Selectors:
    """The arguments of `erase` that say what goes."""

    claims: object
    subject: object
    by: object
    scope: object
    mentions: bool = False


@dataclass(frozen=True)
class _Erasure:
    plan: Plan
    reach: Reach
    wanted: Wanted
    mentions: set[str]
    """The claims that stay, and name somebody whom it erases."""

    @property
    def stand_ins(self) -> dict[str, tuple[Entry, Body]]:
        return self.plan.stand_ins


def erase(
    session: Session, asked: Selectors, reason: object, *, dry_run: bool, progress: Progress | None
) -> ErasureReport:
    """Erase, or with `dry_run` only say what would go."""
    if reason is None:
        raise InvalidInputError("erase needs a reason, which is kept in the tombstone; pass reason= (--reason)")
    why = required(reason, "reason", limits.NOTE)
    if dry_run:
        with session.reading() as reader:
            return _report(reader, _planned(reader, asked), None)
    store, asked = session.store, Selectors(*map(rereadable, vars(asked).values()))

    def record(writer: Writer, planned: _Erasure) -> None:
        forget_phrases(writer.tables, planned.plan, planned.wanted)
        if planned.stand_ins:
            record_erasure(writer, planned.plan, why)

    planned, change = carry_out(session, lambda reader: _planned(reader, asked), record, progress)
    bytes_gone = store.followers.purge(progress)
    with session.reading() as reader:
        report = _report(reader, planned, change)
    return replace(report, dry_run=False, bytes_gone=bytes_gone, other_hosts=store.followers.has_other_hosts)


def _planned(reader: Reader, asked: Selectors) -> _Erasure:
    access, tables = reader.access, reader.tables
    scope = optional_name(asked.scope, "scope")
    if scope not in (None, access.scope) and access.scopes is not None:
        raise InvalidInputError(
            f"this handle writes to {quoted(access.scope)}; to erase in {quoted(scope)}, {_OWN_HANDLE}"
        )
    given = [each for each in (asked.claims, asked.subject, asked.by) if each is not NOT_GIVEN]
    narrowed = any(each is not None for each in given)
    if not narrowed and (given or scope is None):  # a look-up that found None must not cost a whole scope
        raise InvalidInputError("say what to erase: claims, subject= or by=, not None; or scope= with none of them")
    scope = scope or access.scope
    named = [(claim, _holdings_named(reader, scope, claim)) for claim in claim_refs(asked.claims, "claims")]
    stored_claims = [reader.find(claim) for claim, holdings in named if not holdings]
    for stored in stored_claims:
        if stored.scope != scope:
            raise InvalidInputError(f"claim {id_of(stored.iri)} is in scope {quoted(stored.scope)}; {_OWN_HANDLE}")
    persons = Persons(reader, scope, _names(asked.subject, "subject"), _names(asked.by, "by"))
    subjects, asserters = persons.subjects, persons.asserters
    if asked.mentions and not (subjects or asserters):
        raise InvalidInputError("mentions takes the claims that name somebody; say whom, with subject= or by=")
    mentions, perhaps = persons.mentions()
    about = {*_about(tables, scope, subjects), *(mentions if asked.mentions else ())}
    about.update(*(holdings for _, holdings in named))
    if subjects or asserters or not narrowed:
        agents = {iris.agent(tables.meta("base"), each) for each in asserters}
        about.update(_holdings_about(tables, scope, subjects | asserters | agents))
    claims = {stored.iri for stored in stored_claims} | about
    wanted = Wanted(scope, claims, subjects, asserters, not narrowed, persons.speaker_ids)
    plan, reach = plan_in(tables, replace(wanted, spared=_moved_away(reader, wanted)), [scope])
    plan.review |= (mentions | perhaps) - plan.claims.keys()
    return _Erasure(plan, reach, wanted, mentions - plan.claims.keys())


def _repeats_elsewhere(reader: Reader, planned: _Erasure) -> Iterator[str]:
    """Claims that repeat something erased, in the scopes that the handle reads and that the plan did not.

    For a handle that reads all scopes the search index finds them, so that the whole store is not gone through.
    """
    tables, plan, wanted = reader.tables, planned.plan, planned.wanted
    if reader.access.scopes is not None:
        found = [(e.iri, e.body) for e in entries_of(tables, set(reader.access.scopes) - planned.reach.needed)()]
    else:
        texts = (entry.body.text for entry in plan.claims.values() if isinstance(entry.body, ClaimRecord))
        sought = [] if wanted.everything else [*wanted.subjects, *wanted.asserters, *texts][:_MOST_SOUGHT]
        found = [(s.iri, s.claim) for text in sought for s in tables.containing(text, Selection(), None, _MOST_FOUND)]
    return (iri for iri, body in found if isinstance(body, ClaimRecord) and plan.is_repeated_by(body))


def _theirs_elsewhere(reader: Reader, wanted: Wanted) -> Iterator[str]:
    """The claims by or about the same names, in the other scopes that the handle reads."""
    tables, read = reader.tables, reader.access.scopes
    others = None if read is None else read - {wanted.scope}
    selections = [Selection(by=each) for each in wanted.asserters]
    selections += [Selection(subjects=frozenset(wanted.subjects))] if wanted.subjects else []
    for selection in selections if others is None or others else ():
        yield from (
            each.iri for each in tables.every(selection, others) if each.scope != wanted.scope and not each.erased
        )


def _about(tables: Tables, scope: str, subjects: Collection[str]) -> Iterator[str]:
    """The claims whose subject or `Ref` value is one of these now."""
    for stored in filter(None, (tables.stored_claim(iri) for each in subjects for iri in naming(tables, scope, each))):
        if any(name_key(each) in subjects for each in (stored.state.subject, stored.referent) if each):
            yield stored.iri


def _holdings_named(reader: Reader, scope: str, address: ClaimRef) -> list[str]:
    """The holdings of a scope that an address names: by a nanopublication's IRI, or as a record."""
    if not isinstance(address, str):
        return []
    named = [entry for entry, _ in holdings(reader.tables, storable(address), Link.OCCUPIES)]
    entries = filter(None, [*named, reader.record(address)])
    return [entry.iri for entry in entries if isinstance(entry.body, Holding) and entry.envelope.scope == scope]


def _holdings_about(tables: Tables, scope: str, names: Collection[str]) -> Iterator[str]:
    """The holdings of a scope whose nanopublications have one of these IRIs or names; without any, all of them."""
    traces = Traces()
    for each in names:
        traces.add_name(each)
    for entry, trig in tables.stored(None, tables.in_order([scope])):
        if not isinstance(entry.body, Holding) or not entry.body.nanopub:
            continue
        terms = (term for each in sealing.kept_in(trig, entry.iri) for s, _, o, _ in each.quads for term in (s, o))
        if not names or any(traces.found_in(t.lexical) if isinstance(t, Literal) else t in names for t in terms):
            yield entry.iri


def _names(given: object, field: str) -> list[str]:
    return [name(each, field) for each in several(given, (str, Ref), field, "names")]


def _moved_away(reader: Reader, wanted: Wanted) -> set[str]:
    """Claims that were written about an erased subject, but that a split has since given to another. They stay."""
    otherwise = replace(wanted, subjects=())
    moved = set()
    for entry in entries_of(reader.tables, [wanted.scope])() if wanted.subjects else ():
        if isinstance(entry.body, ClaimRecord) and wanted.covers(entry) and not otherwise.covers(entry):
            stored = reader.tables.stored_claim(entry.iri)
            if stored and (stored.state.subject != entry.body.subject or stored.state.referent):
                moved.add(entry.iri)
    return moved


def _report(reader: Reader, erasure: _Erasure, change: str | None) -> ErasureReport:
    planned, mentions = erasure.plan, erasure.mentions
    elsewhere = set(_theirs_elsewhere(reader, erasure.wanted)) - planned.claims.keys()
    review = planned.review | elsewhere | (set(_repeats_elsewhere(reader, erasure)) - planned.claims.keys())

    def dependents(iri: str) -> Iterable[str]:
        return reader.tables.linked(iri, Link.PREMISE)

    resting = {
        iri for component in upstream_first(planned.claims, dependents) for iri in component
    } - planned.claims.keys()
    direct = {iri for claim in planned.claims for iri in dependents(claim)}
    others = [entry for iri, (entry, _) in planned.stand_ins.items() if iri not in planned.claims]
    return ErasureReport(
        id=change,
        erased=shown(reader, planned.claims),
        records=sum(reader.access.sees(entry.envelope.scope) for entry in others),
        dependents=Listing(claim for claim in shown(reader, resting) if claim.status is not Status.ERASED),
        review=Listing(c for c in shown(reader, (direct & resting) | review) if c.status is not Status.ERASED),
        dry_run=True,
        bytes_gone=False,
        mentions=shown(reader, mentions),
        scope=planned.scope,
        elsewhere=shown(reader, elsewhere),
    )
