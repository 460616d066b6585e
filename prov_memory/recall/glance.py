"""A recall's quick look at the files behind the claims that it returns. It writes nothing."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from prov_memory.belief.node import Node, Support
from prov_memory.model.enums import ReceiptState, Status
from prov_memory.model.names import id_of
from prov_memory.recall.cited import Cited
from prov_memory.recall.reader import Reader
from prov_memory.receipts import bounds
from prov_memory.receipts.findings import FAILED, Finding
from prov_memory.receipts.permissions import Permissions
from prov_memory.receipts.probe import QUICK, probe

_ON_RECORD = ""
"""In place of a notice: the justification fails, but the store knows that already."""


def glance(reader: Reader, nodes: Sequence[Node], *, root: Path, permissions: Permissions) -> dict[str, str]:
    """A notice, by claim IRI, for each claim that has no justification left that holds in this checkout."""
    lineage = _with_premises(reader, [node for node in nodes if node.state.status.is_live])
    if not any(node.grounds for node in lineage.values()):
        return {}
    cited = Cited(reader, (node.state for node in lineage.values()))
    targets = cited.targets(((node.claim.source, node.state) for node in lineage.values()), QUICK)
    if not targets:
        return {}
    found = probe(list(targets.values()), root=root, permissions=permissions, file_bytes=bounds.GLANCE_BYTES)
    news = {
        iri: finding
        for (iri, target), finding in zip(targets.items(), found, strict=True)
        if finding.elsewhere or (finding.state in FAILED and finding.state is not target.recorded)
    }
    return _Notices(cited, lineage, news).spread() if news else {}


def _with_premises(reader: Reader, nodes: list[Node]) -> dict[str, Node]:
    """The claims, and the nearest of the visible claims that they rest on."""
    lineage = {node.iri: node for node in nodes}
    most = len(nodes) + bounds.GLANCE_PREMISES
    for node in nodes:
        for iri in node.premises:
            if iri not in lineage and len(lineage) < most and (premise := reader.visible(iri)):
                lineage[iri] = premise
                if premise.state.status.is_live:
                    nodes.append(premise)
    return lineage


class _Notices:
    def __init__(self, cited: Cited, lineage: Mapping[str, Node], news: Mapping[str, Finding]) -> None:
        self._cited, self._lineage, self._news = cited, lineage, news
        self._notices: dict[str, str] = {}
        self._origins: dict[str, str] = {}
        """For each claim with a notice, what was found at the bottom of it."""

    def spread(self) -> dict[str, str]:
        """Flag claims until no more follow. A premise is nearly always older than its conclusion, so once is usual."""
        nodes = sorted(self._lineage.values(), key=lambda node: node.envelope.order)
        while [node for node in nodes if node.iri not in self._notices and self._flag(node)]:
            pass
        return self._notices

    def _flag(self, node: Node) -> bool:
        faults = [self._fault(support) for support in node.state.supports]
        new = [fault for fault in faults if fault and fault[1] != _ON_RECORD]
        if None in faults or not new:
            return False
        premise, self._origins[node.iri] = new[-1]
        self._notices[node.iri] = (f"rests on {id_of(premise)}, and " if premise else "") + self._origins[node.iri]
        return True

    def _fault(self, support: Support) -> tuple[str | None, str] | None:
        """Why a justification does not hold here: the premise that it comes through, if any, and the finding."""
        if support.withdrawn:
            return None, _ON_RECORD
        for ground in support.grounds:
            if finding := self._news.get(ground.iri):
                return None, ": ".join(self._cited.told(ground, finding))
        for premise in support.premises:
            if premise in self._origins:
                return premise, self._origins[premise]
        premises = filter(None, map(self._lineage.get, support.premises))
        failed = (
            (support.until and support.until <= self._cited.reader.now)
            or any(ground.state is not ReceiptState.HELD for ground in support.grounds)
            or any(premise.state.status is not Status.ACTIVE for premise in premises)
        )
        return (None, _ON_RECORD) if failed else None
