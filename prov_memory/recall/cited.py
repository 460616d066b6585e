"""The receipts of some claims: what to look at, and what a reader may be told of the findings."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from prov_memory.belief.node import Ground, Node
from prov_memory.belief.tables import Link
from prov_memory.model.enums import NoteRole, ReceiptState, Source
from prov_memory.model.evidence import Reading
from prov_memory.model.records import Note
from prov_memory.recall.reader import Reader
from prov_memory.receipts.findings import Finding, Target
from prov_memory.receipts.probe import COSTLY, LOCAL
from prov_memory.storage.receipts import EvidenceCopy

_VAGUELY = {
    ReceiptState.HELD: "it holds",
    ReceiptState.STALE: "it has changed",
    ReceiptState.LOST: "it is gone",
    None: "it could not be checked here",
}


class Cited:
    """Claims with their evidence. It outlives the snapshot that it was read from."""

    def __init__(self, reader: Reader, nodes: Sequence[Node]) -> None:
        self.nodes = nodes
        self._evidence = EvidenceCopy(reader.tables, (ground.iri for node in nodes for ground in node.grounds))
        self.reader = Reader(self._evidence, reader.gate, reader.now)
        """Shows their receipts, and those of the claims that are active."""

    def owns(self, node: Node) -> bool:
        """Whether the reader's handle may record the state of a claim's receipts."""
        gate = self.reader.gate
        return gate.scopes is None or node.scope == gate.scope

    @cached_property
    def own(self) -> list[Node]:
        """The claims for which it may."""
        return list(filter(self.owns, self.nodes))

    def targets(self, nodes: Iterable[Node], types: frozenset[str] = LOCAL | COSTLY) -> dict[str, Target]:
        """The receipts of these types in the claims' justifications, by the IRI of their evidence."""
        targets: dict[str, Target] = {}
        for node in nodes:
            for ground in (
                each for support in node.state.supports if not support.withdrawn for each in support.grounds
            ):
                entry = self._evidence.entry(ground.iri)
                if entry and isinstance(entry.body, Reading) and entry.body.evidence_type in types:
                    confined = node.claim.source is Source.MODEL or ground.iri in self._evidence.loaded
                    if confined or ground.iri not in targets:
                        targets[ground.iri] = Target(entry.body, self._excerpt(ground.iri), confined, ground.state)
        return targets

    def _excerpt(self, iri: str) -> str | None:
        """The excerpt whatever its visibility, for finding a quote and never for showing."""
        for entry in self._evidence.linked_entries(iri, Link.NOTE):
            if isinstance(entry.body, Note) and entry.body.role is NoteRole.EXCERPT:
                return entry.body.text
        return None

    def told(self, ground: Ground, finding: Finding) -> tuple[str, str]:
        """A receipt's label, and what was found. A detail can name a branch or a command, so it needs the link."""
        receipt = self.reader.receipt(ground)
        return receipt.label, finding.detail if receipt.locator else _VAGUELY[finding.state]
