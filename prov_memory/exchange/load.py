"""Loading records: restoring an empty store, or importing into one that has a history of its own."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import groupby

from prov_memory.belief.replay import replay_change
from prov_memory.belief.tables import Link
from prov_memory.errors import InvalidInputError
from prov_memory.exchange.incoming import Incoming, refusal
from prov_memory.model.progress import Progress, tracked
from prov_memory.model.records import Entry, Import, Statement, in_parts
from prov_memory.model.reports import LoadReport
from prov_memory.model.text import quoted
from prov_memory.rdf import formats, shacl
from prov_memory.storage.tables import Tables
from prov_memory.writing.session import Session
from prov_memory.writing.writer import Writer, cited_claims


def load(session: Session, found: dict[str, Incoming], *, accept: bool, progress: Progress | None) -> LoadReport:
    """Add the records of a file, all or none."""
    ordered = sorted((each.entry for each in found.values()), key=lambda entry: entry.envelope.order)
    with session.store.transaction() as tables:
        _check_classes(tables, found)
        if tables.size() == 0:
            return _restore(tables, found, ordered, progress)
        writer = session.store.begin(tables, session.author)
        report = _import(writer, found, ordered, accept=accept)
        writer.finish()
        return report


def _check_classes(tables: Tables, found: dict[str, Incoming]) -> None:
    """The class table spans records, so it is checked again with the class of each claim that they cite.

    A claim that is cited may arrive after the record that cites it, so those records are checked again too.
    """
    citing = {iri: each for iri, each in found.items() if cited_claims(each.entry.body)}
    for iri in found if tables.size() else ():
        for claim in tables.linked(iri, Link.PREMISE) if tables.seq(iri) is None else ():
            for entry in filter(None, (tables.entry(claim), *tables.linked_entries(claim, Link.ABOUT))):
                if row := tables.row(entry.iri):
                    citing[entry.iri] = Incoming(entry, row.trig)
    for iri, (entry, trig) in citing.items():
        cited = (found[each].entry if each in found else tables.entry(each) for each in cited_claims(entry.body))
        classes = [shacl.class_of(e.iri, e.body.source) for e in cited if e and isinstance(e.body, Statement)]
        if messages := shacl.violations([*formats.parse(trig), *classes]):
            raise refusal(iri, ". Also, ".join(messages))


def _imported(ordered: list[Entry]) -> tuple[set[str], set[str]]:
    """Of the file's records, those that its own store had imported, and those of them that it had accepted."""
    held: set[str] = set()
    accepted: set[str] = set()
    for entry in reversed(ordered):
        if isinstance(entry.body, Import) and entry.iri not in held:
            held.update(entry.body.records)
            accepted.update(entry.body.records if entry.body.accepted else ())
    return held, accepted


def _restore(tables: Tables, found: dict[str, Incoming], ordered: list[Entry], progress: Progress | None) -> LoadReport:
    """Replay the file's history as this store's own."""
    held, accepted = _imported(ordered)
    own = [entry for entry in ordered if entry.iri not in held]

    def appended(entries: Iterable[Entry]) -> Iterator[Entry]:
        for entry in entries:
            now = entry.envelope.recorded_at
            _hold(tables, found, entry.body.records if isinstance(entry.body, Import) else (), now)
            tables.append(entry, found[entry.iri].trig, now, loaded=True)
            yield entry

    for now, entries in groupby(tracked(own, progress, "Loading", len(own)), key=lambda e: e.envelope.recorded_at):
        replay_change(tables, now, appended(entries))
    tables.set_meta("restored", " ".join(sorted({entry.envelope.origin for entry in own})))
    waiting = len((held - accepted) & found.keys())
    return LoadReport(len(found) - waiting, waiting, 0)


def _hold(tables: Tables, found: dict[str, Incoming], iris: Iterable[str], now: datetime) -> None:
    arrivals = [found[iri] for iri in iris if iri in found and tables.seq(iri) is None]
    for entry, trig in sorted(arrivals, key=lambda each: each.entry.envelope.order):
        tables.append(entry, trig, now, held=True, loaded=True)


def _import(writer: Writer, found: dict[str, Incoming], ordered: list[Entry], *, accept: bool) -> LoadReport:
    """Keep the records, under import records that say which of them take effect now."""
    tables, gate = writer.tables, writer.author.gate
    ours = {tables.meta("origin"), *tables.meta("restored").split()}
    held, accepted = _imported(ordered)
    batches: dict[tuple[str, bool], list[str]] = {}
    known = 0
    for entry in ordered:
        scope, row = entry.envelope.scope, tables.row(entry.iri)
        welcome = (accept or entry.envelope.origin in ours) and (entry.iri in accepted or entry.iri not in held)
        if row and not (welcome and _waiting(tables, entry)):
            known += 1
        elif gate.scopes is None or scope == gate.scope:
            batches.setdefault((scope, welcome), []).append(entry.iri)
        else:
            raise InvalidInputError(
                f"the file has records of scope {quoted(scope)}, and this handle writes to {quoted(gate.scope)}; "
                "load it with a handle of that scope, or with reads=ALL_SCOPES (--all-scopes)"
            )
    for (scope, welcome), iris in batches.items():
        for part in in_parts(iris):
            _hold(tables, found, part, writer.now)
            writer.add(Import(records=part, accepted=welcome), scope)
    added = sum(len(iris) for (_, welcome), iris in batches.items() if welcome)
    return LoadReport(added, len(ordered) - known - added, known)


def _waiting(tables: Tables, entry: Entry) -> bool:
    row = tables.row(entry.iri)
    return bool(row and row.held) and not tables.linked(entry.iri, Link.ACCEPTS)
