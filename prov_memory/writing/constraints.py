"""A scope's own shapes: making them a rule, holding a write to them, and validating what is believed."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from msgspec.structs import replace

from prov_memory.belief.rules import Rules
from prov_memory.belief.stored_claim import StoredClaim, slot_of
from prov_memory.errors import InvalidInputError
from prov_memory.ledger.reader import Reader
from prov_memory.ledger.tables import bare_triple
from prov_memory.model.enums import Status
from prov_memory.model.filters import Selection
from prov_memory.model.names import expanded
from prov_memory.model.records import ClaimRecord
from prov_memory.model.result import Listing
from prov_memory.model.strings import clipped, one_line, quoted
from prov_memory.model.validation import Validation, Violation
from prov_memory.model.values import Value, ValueType
from prov_memory.rdf import iris
from prov_memory.rdf.terms import Term, Triple
from prov_memory.rdf.vocab import term
from prov_memory.store.writer import Writer

if TYPE_CHECKING:
    from prov_memory.rdf.user_shapes import Shapes


def shapes_in_force(rules: Rules, scope: str) -> "Shapes":
    """The shapes of all the files that constrain a scope."""
    from prov_memory.rdf.user_shapes import shapes_of

    return shapes_of(tuple(rule.shapes or "" for rule in rules.constraints(scope)))


def held_to_shapes(writer: Writer, record: ClaimRecord, scope: str) -> ClaimRecord:
    """The record with the scope's prefixes spelt out. Raises if its triple breaks the scope's shapes."""
    rules, base = writer.fold.rules, writer.tables.meta("base")
    if not (record.subject and rules.constraints(scope)):
        return record

    def full(name: str) -> str:
        iri = expanded(name, rules.prefixes(scope))
        return name if iri == name else iris.plain_name(base, scope, iri)

    subject, predicate, value = full(record.subject), record.predicate and full(record.predicate), record.value
    if value and value.type is ValueType.REF:
        value = Value(full(value.lexical), ValueType.REF)
    elif value and value.datatype:
        value = Value.of_literal(value.lexical, full(value.datatype), None)
    record = replace(record, subject=subject, predicate=predicate, value=value)
    if predicate and value:
        ends = [rules.current_name(scope, name, record.speaker_id) for name in (subject, record.referent) if name]
        value = Value(ends[1], ValueType.REF) if record.referent else value
        triple = iris.thing(base, scope, ends[0]), iris.predicate(base, predicate), iris.value_term(base, scope, value)
        types = [each for name in ends for each in _types(writer, scope, name) if each != triple]
        if broken := shapes_in_force(rules, scope).refusals(triple, types):
            said = ". Also, ".join(dict.fromkeys(clipped(one_line(each.message), 300) for each in broken))
            about = " ".join(quoted(part) for part in (subject, predicate, value.lexical))
            raise InvalidInputError(f"the scope's shapes refuse {about}: {said}")
    return record


def _types(writer: Writer, scope: str, subject: str) -> Iterator[Triple]:
    typed = writer.tables.in_slot(slot_of(scope, subject, term("rdf:type")), writer.now)
    return filter(None, (_believed(writer.reader, stored) for stored in typed))


def _believed(reader: Reader, stored: StoredClaim) -> Triple | None:
    return bare_triple(reader.tables.meta("base"), stored, stored.state) if stored.is_asserted else None


def validation(reader: Reader) -> Validation:
    """Validate the bare triples of the reader's own scope against all of that scope's shapes."""
    from prov_memory.graph.queries import python_value

    tables, scope, rules = reader.tables, reader.access.scope, Rules(reader.tables)
    if not (files := tuple(rule.file or "" for rule in rules.constraints(scope))):
        return Validation(files, Listing())
    giving: dict[Triple, list[StoredClaim]] = {}
    for stored in tables.every(Selection(statuses=frozenset({Status.ACTIVE})), [scope]):
        if triple := _believed(reader, stored):
            giving.setdefault(triple, []).append(stored)
    by_path: dict[tuple[Term, str | None], list[Triple]] = {}
    for triple in giving:
        by_path.setdefault(triple[:2], []).append(triple)
    violations = []
    for focus, path, value, message, severity in shapes_in_force(rules, scope).findings(list(giving)):
        triples = by_path.get((focus, path), [])
        triples = [triple for triple in triples if triple[2] == value] or triples
        claims = Listing(reader.claim(stored) for triple in triples for stored in giving[triple])
        violations.append(Violation(python_value(focus), path, python_value(value), message, severity, claims))
    return Validation(files, Listing(violations))
