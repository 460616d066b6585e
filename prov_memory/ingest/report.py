"""What `ingest` returns."""

from collections import Counter
from dataclasses import dataclass

from prov_memory.ingest.turns import Skipped
from prov_memory.model.claim import Claim
from prov_memory.model.enums import Source
from prov_memory.model.result import Listing, Result
from prov_memory.model.text import counted


@dataclass(frozen=True)
class IngestReport(Result):
    """What `ingest` made of a transcript."""

    conversation: str | None
    claims: Listing[Claim]
    """A claim for each turn, in order, whether it is new or was captured before."""
    added: int
    skipped: Listing[Skipped]
    warnings: Listing[str]

    def __str__(self) -> str:
        classes = Counter(claim.source for claim in self.claims)
        mix = ", ".join(f"{classes[source]:,} {source}" for source in Source if classes[source])
        lines = [f"{counted(len(self.claims), 'claim')}{f' ({mix})' if mix else ''}, {self.added:,} new."]
        if reasons := Counter(each.reason for each in self.skipped):
            lines.append("Skipped: " + ", ".join(f"{reason} ({count:,})" for reason, count in reasons.items()) + ".")
        return "\n".join([*lines, *self.warnings])
