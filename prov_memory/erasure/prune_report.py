"""What `prune` returns."""

from dataclasses import dataclass
from datetime import datetime

from prov_memory.model.answers import listed
from prov_memory.model.claim import Claim
from prov_memory.model.reports import fate_of_bytes
from prov_memory.model.result import Listing, Result
from prov_memory.model.text import counted
from prov_memory.model.times import short


@dataclass(frozen=True, kw_only=True)
class PruneReport(Result):
    """What `prune` did, or with `dry_run` would do."""

    id: str | None
    """The id of the change. None if nothing was written."""
    cutoff: datetime
    """Captures that entered the store up to this time are old."""
    pruned: Listing[Claim]
    """The captures, oldest first: as tombstones, or in a dry run as they still are."""
    records: int
    """How many other records go with them: evidence and excerpts."""
    kept: int
    """How many old captures stay, because something cites them."""
    dry_run: bool
    bytes_gone: bool
    """Whether the content has left the store's files. If not, the next open or `sync` tries again."""

    def __str__(self) -> str:
        what = f"{counted(len(self.pruned), 'capture')} and {counted(self.records, 'other record')}"
        did = f"{'This would prune' if self.dry_run else 'Pruned'} {what}" if self.pruned else "Nothing to prune"
        lines = [f"{did} up to {short(self.cutoff)}."]
        if self.dry_run:
            lines += listed(self.pruned)
        elif not self.bytes_gone:
            lines.append(fate_of_bytes(False))
        if self.kept:
            lines.append(f"Kept {counted(self.kept, 'old capture')} that something cites.")
        return "\n".join(lines)
