"""`check`: read the receipts, look at the world with no transaction open, and record only what changed."""

import math
import sys
import time
from collections.abc import Mapping
from functools import partial

from prov_memory.belief.node import Ground
from prov_memory.belief.tables import Link
from prov_memory.errors import InvalidInputError
from prov_memory.model.checking import CheckReport
from prov_memory.model.enums import ReceiptState, Status
from prov_memory.model.records import Check, in_parts
from prov_memory.model.text import quoted
from prov_memory.recall.reader import Reader
from prov_memory.recall.survey import Survey
from prov_memory.recall.verdicts import Verdicts
from prov_memory.receipts import bounds
from prov_memory.receipts.findings import Finding
from prov_memory.receipts.rounds import Round
from prov_memory.storage.receipts import ClaimRow, keep_tracks, track
from prov_memory.writing.session import Session
from prov_memory.writing.writer import Writer

_TOO_NEW = Finding(None, "it was written during the check")
_DISPUTE_VALUE = 10
"""What settling a dispute is worth, in claims."""

_News = list[tuple[ClaimRow, Ground, ReceiptState]]


def check(session: Session, *, everything: bool, rerun: bool, budget_s: object) -> CheckReport:
    """Check the receipts of the scopes that the handle changes, and report on all that it reads."""
    deadline = _deadline(budget_s, everything=everything)
    with session.reading() as reader:
        survey = Survey(reader)
        this_round = Round(survey.targets, session.root, reader.now)
        this_round.prepare(partial(track, reader.tables), partial(_value, reader))

    findings = this_round.look(session.store.permissions, deadline=deadline, everything=everything, rerun=rerun)

    def change(writer: Writer) -> tuple[set[str], list[str]]:
        recorded = _record(writer, news)
        writer.finish()
        return recorded, [node.iri for node in writer.fold.changed() if node.state.status is Status.ACTIVE]

    news = _news(survey.own, findings)
    new, restored = session.write(change) if news else (set(), [])
    if learnt := this_round.learnt(findings):  # only now, or a crash could put off a finding that was never recorded
        session.store.ledger.write(lambda tables: keep_tracks(tables, learnt), ())
    with session.reading() as reader:
        if reader.tables.clock() != survey.version:
            survey = Survey(reader)
            findings = dict.fromkeys(survey.targets, _TOO_NEW) | findings
        return Verdicts(survey, findings, new).report(reader, restored)


def _deadline(budget_s: object, *, everything: bool) -> float:
    if budget_s is None:
        budget_s = math.inf if everything else bounds.CHECK_SECONDS
    if isinstance(budget_s, bool) or not isinstance(budget_s, int | float) or not budget_s >= 0:
        raise InvalidInputError(f"budget_s must be a number of seconds, 0 or more, not {quoted(budget_s)}")
    return time.monotonic() + min(budget_s, sys.float_info.max)


def _value(reader: Reader, evidence: str) -> float:
    """The claims that cite a piece of evidence or rest directly on one that does, with more for a dispute."""
    tables = reader.tables
    return sum(
        1 + len(tables.linked(node.iri, Link.PREMISE)) + _DISPUTE_VALUE * (node.state.status is Status.DISPUTED)
        for node in filter(None, map(tables.node, tables.linked(evidence, Link.EVIDENCE)))
    )


def _news(claims: list[ClaimRow], findings: Mapping[str, Finding]) -> _News:
    """The receipts that were found in another state than the one on record."""
    return [
        (claim, ground, finding.state)
        for claim in claims
        for support in claim.state.supports
        for ground in support.grounds
        if (finding := findings.get(ground.iri)) and finding.state and finding.state is not ground.state
    ]


def _record(writer: Writer, news: _News) -> set[str]:
    """Write the new states, less those of receipts that another check has decided since we read them."""
    alike: dict[tuple[str, ReceiptState], dict[str, None]] = {}
    for claim, ground, state in news:
        if (current := writer.fold.node(claim.iri)) and ground in current.grounds:
            alike.setdefault((claim.scope, state), {})[ground.iri] = None
    for (scope, state), iris in alike.items():
        for part in in_parts(iris):
            writer.add(Check(evidence=part, state=state), scope)
    return {iri for iris in alike.values() for iri in iris}
