"""The calls that destroy content, and those that copy, mend or check the whole store."""

from collections.abc import Iterable
from datetime import timedelta

from prov_memory.erasure.prune_report import PruneReport
from prov_memory.exchange.files import path_of
from prov_memory.model.claim import ClaimRef
from prov_memory.model.draft import NOT_GIVEN, flag
from prov_memory.model.evidence import PathName
from prov_memory.model.progress import Progress
from prov_memory.model.reports import ErasureReport, Verification
from prov_memory.model.times import TimeLike
from prov_memory.writing.session import Session


class Upkeep:
    """`progress` is told how far long work has got."""

    _session: Session

    def erase(
        self,
        claims: ClaimRef | Iterable[ClaimRef] = NOT_GIVEN,
        *,
        subject: str | Iterable[str] = NOT_GIVEN,
        by: str | Iterable[str] = NOT_GIVEN,
        scope: str | None = None,
        reason: str | None = None,
        dry_run: bool = False,
        progress: Progress | None = None,
    ) -> ErasureReport:
        """Destroy these claims and all about `subject` or asserted `by` somebody; or, given `scope` alone, all of it.

        Their evidence, their summaries and whatever quotes them go too, and tombstones stay. This cannot be undone. It
        rebuilds the whole store, so erase many things in one call. `reason` is required. A loaded nanopublication
        is erased by its IRI.
        """
        from prov_memory.erasure.erase import Selectors, erase

        asked = Selectors(claims, subject, by, scope)
        return erase(self._session, asked, reason, dry_run=flag(dry_run, "dry_run"), progress=progress)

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

    def backup(self, path: PathName) -> int:
        """Copy the whole store, with every scope, to a new folder that opens as a store. Gives the number of records.

        It holds up no writer. The copy is private, appears whole or not at all, and has nothing that was erased before.
        """
        from prov_memory.storage.backup import back_up

        return back_up(self._session.store.ledger, self._session.store.folder, path_of(path))

    def sync(self, *, rebuild: bool = False, progress: Progress | None = None) -> None:
        """Bring `graph/` up to date and let go of it, so that other programs can open it.

        `rebuild` first derives all views again from the records, which mends any damage to them or to the graph.
        """
        self._session.store.sync(rebuild=rebuild, progress=progress)

    def verify(self, *, progress: Progress | None = None) -> Verification:
        """Check every hash, signature and, with pySHACL, shape; then the views and the graph against a replay."""
        from prov_memory.exchange.verify import verify

        return verify(self._session.store, progress)
