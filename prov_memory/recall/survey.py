"""All that a check covers, read from one snapshot."""

from prov_memory.model.enums import LIVE, RECHECKABLE, Status
from prov_memory.recall.cited import Cited
from prov_memory.recall.reader import Reader
from prov_memory.receipts.findings import Target
from prov_memory.storage.receipts import ClaimRow, claim_rows

CHECKED = LIVE | {Status.UNSUPPORTED, Status.DEFEATED}
"""The statuses that evidence can still change."""


class Survey:
    """The visible claims that are not withdrawn or ended, with their evidence."""

    def __init__(self, reader: Reader) -> None:
        self._gate = reader.gate
        self.version = reader.tables.clock()
        self.claims = claim_rows(reader.tables, reader.gate.scopes, CHECKED)
        self.cited = Cited(reader, (claim.state for claim in self.claims))
        self.own = list(filter(self.owns, self.claims))
        self.targets = self.targets_of(self.own)

    def owns(self, claim: ClaimRow) -> bool:
        """Whether the reader's handle may record the state of a claim's receipts."""
        return self._gate.scopes is None or claim.scope == self._gate.scope

    def targets_of(self, claims: list[ClaimRow]) -> dict[str, Target]:
        """The receipts of these claims that can be checked."""
        return self.cited.targets(((claim.source, claim.state) for claim in claims), RECHECKABLE)
