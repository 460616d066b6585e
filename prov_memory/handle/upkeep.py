"""The call that clears out old captures."""

from datetime import timedelta

from prov_memory.erasure.prune_report import PruneReport
from prov_memory.model.draft import flag
from prov_memory.model.progress import Progress
from prov_memory.model.times import TimeLike
from prov_memory.writing.session import Session


class Upkeep:
    """Keeping a store that hooks write to from filling up with chatter."""

    _session: Session

    def prune(
        self, *, older_than: timedelta | TimeLike, dry_run: bool = False, progress: Progress | None = None
    ) -> PruneReport:
        """Destroy this scope's old captured turns and tool results that nothing cites, with their evidence.

        `older_than` is a timedelta, a period such as "30d" or "12h", or a time; age counts from when a capture entered
        the store. Tombstones stay, no other claim changes, and the same words can be written again. This cannot be
        undone. It rebuilds the whole store, unless there is nothing to prune: then it writes nothing.
        """
        from prov_memory.erasure.prune import prune

        return prune(self._session, older_than, dry_run=flag(dry_run, "dry_run"), progress=progress)
