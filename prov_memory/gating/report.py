"""What `distill` returns."""

from dataclasses import dataclass

from prov_memory.ingest.turns import Skipped
from prov_memory.model.claim import Claim
from prov_memory.model.result import Listing, Result
from prov_memory.model.text import counted, one_line


@dataclass(frozen=True)
class DistillReport(Result):
    """What `distill` made of some turns."""

    claims: Listing[Claim]
    """The notes, in the model's order, whether they are new or were there already."""
    skipped: Listing[Skipped]
    """The claims that were not sent to the model, and the parts of its answers that did not pass."""

    def __str__(self) -> str:
        heading = f"{counted(len(self.claims), 'note')}, {len(self.skipped):,} skipped."
        return "\n".join([heading, *map(str, self.claims), *(f"Skipped {one_line(str(s))}" for s in self.skipped)])
