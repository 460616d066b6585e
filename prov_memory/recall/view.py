"""The default graph: what the store believes now, for SPARQL. It is derived, and never read back."""

from collections.abc import Iterator
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from prov_memory.belief.node import Node, Standing, State
from prov_memory.model.claim import Claim, Receipt
from prov_memory.model.enums import Status
from prov_memory.model.names import code_of
from prov_memory.rdf import iris
from prov_memory.rdf.terms import Literal, Triple, literal
from prov_memory.rdf.vocab import individual, term
from prov_memory.recall.reader import Reader
from prov_memory.storage.tables import bare_triple

_Value = str | Literal | StrEnum | None


class Description(NamedTuple):
    """A claim's part of the default graph."""

    subjects: list[str]
    """The subjects that only this claim's part has, now or ever before."""
    triples: list[Triple]
    dropped: list[Triple]
    """Bare triples that it once gave, and that no active claim gives now."""


def describe(reader: Reader, node: Node) -> Description:
    """The triples that show a claim to this reader."""
    claim, base, states = reader.claim(node), iris.base_of(node.iri), reader.tables.states(node.iri)
    periods = [f"{base}period/{code_of(node.iri)}-{number}" for number in range(len(states) + 1)]
    triples = [*_about(node.iri, _of_claim(node, claim, base)), *_history(node.iri, states, periods)]
    for receipt in claim.evidence:
        triples += _about(receipt.iri, _of_evidence(receipt))
    for name in {claim.by, claim.agent, claim.principal, claim.owner, *claim.confirmed_by, *claim.challenged_by}:
        if name:
            triples += _about(iris.agent(base, name), [("rdf:type", term("prov:Agent")), ("rdfs:label", literal(name))])
    subjects = {state.subject for _, state in states} | {node.claim.subject}
    bare = {triple for subject in subjects if (triple := bare_triple(node, subject))}
    given = {triple for triple in bare if reader.tables.asserts(triple, reader.gate.scopes)}
    return Description([node.iri, *periods, *(r.iri for r in claim.evidence)], [*triples, *given], list(bare - given))


def _about(subject: str, values: list[tuple[str, _Value]]) -> list[Triple]:
    return [
        (subject, term(curie), individual(value) if isinstance(value, StrEnum) else value)
        for curie, value in values
        if value is not None
    ]


def _literal(value: str | int | float | datetime | None) -> Literal | None:
    return None if value is None else literal(value)


def _of_claim(node: Node, claim: Claim, base: str) -> list[tuple[str, _Value]]:
    state = node.state
    return [
        ("rdf:type", term("pm:Claim")),
        ("pm:id", literal(claim.id)),
        ("pm:text", literal(claim.text)),
        ("pm:source", claim.source),
        ("pm:kind", claim.kind),
        ("pm:method", claim.method),
        ("pm:status", claim.status),
        ("pm:support", literal(claim.support)),
        ("prov:wasAttributedTo", iris.agent(base, claim.by)),
        ("pm:writer", iris.agent(base, claim.agent)),
        ("pm:principal", iris.agent(base, claim.principal)),
        ("pm:scope", literal(claim.scope)),
        ("prov:generatedAtTime", literal(claim.recorded_at)),
        ("pm:observedAt", _literal(claim.observed_at)),
        ("pm:effectiveFrom", literal(node.start)),
        ("pm:effectiveUntil", _literal(claim.valid_until)),
        ("pm:trustedUntil", _literal(state.trusted_until)),
        ("pm:subject", claim.subject and iris.thing(base, claim.scope, claim.subject)),
        ("pm:predicate", claim.predicate and iris.predicate(base, claim.predicate)),
        ("pm:appliesIn", _literal(claim.context)),
        ("pm:conversation", _literal(claim.conversation)),
        ("pm:owner", claim.owner and iris.agent(base, claim.owner)),
        ("pm:due", _literal(claim.due)),
        ("pm:confidence", _literal(claim.confidence)),
        ("pm:cause", _literal(claim.cause)),
        *(_of_standing(state.standing) if state.standing else ()),
        *(("pm:replacedBy", successor) for successor in node.successors),
        *(("pm:summarizes", source) for source in claim.summarizes),
        *(("pm:doubtedFor", reason) for reason in {doubt.reason for doubt in claim.doubts}),
        *((curie, premise) for premise in node.premises for curie in ("pm:restsOn", "prov:wasDerivedFrom")),
        *(("prov:hadPrimarySource", receipt.iri) for receipt in claim.evidence),
        *(("pm:confirmedBy", iris.agent(base, name)) for name in claim.confirmed_by),
        *(("pm:challengedBy", iris.agent(base, name)) for name in claim.challenged_by),
    ]


def _of_standing(standing: Standing) -> list[tuple[str, _Value]]:
    return [
        ("pm:inConflict", standing.conflict),
        ("pm:defeatedBy" if standing.result is Status.DEFEATED else "pm:rival", standing.other),
        ("pm:basis", standing.basis),
        ("pm:action", standing.action),
    ]


def _of_evidence(receipt: Receipt) -> list[tuple[str, _Value]]:
    return [
        ("rdf:type", term("prov:Entity")),
        ("rdfs:label", literal(receipt.label)),
        ("pm:receiptState", receipt.state),
        ("pm:evidenceType", receipt.type),
        ("pm:observedAt", _literal(receipt.observed_at)),
        ("pm:locator", _literal(receipt.locator)),
        ("pm:excerpt", _literal(receipt.excerpt)),
    ]


def _history(claim: str, states: list[tuple[datetime, State]], periods: list[str]) -> Iterator[Triple]:
    """Since when the claim has had its status, and each status that it had before."""
    (since, first), *later = states
    status, names = first.status, iter(periods)
    for at, state in later:
        if state.status is not status:
            period = next(names)
            yield claim, term("pm:period"), period
            yield from _about(
                period, [("pm:heldStatus", status), ("pm:since", literal(since)), ("pm:until", literal(at))]
            )
            since, status = at, state.status
    yield claim, term("pm:since"), literal(since)
