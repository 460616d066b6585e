"""The calls that take in or check many records."""

from collections.abc import Iterable
from typing import Any

from prov_memory.exchange.files import path_of
from prov_memory.handle.exports import Exports
from prov_memory.ingest.report import IngestReport
from prov_memory.model.claim import ClaimRef
from prov_memory.model.draft import NOT_GIVEN, flag
from prov_memory.model.enums import Source, member
from prov_memory.model.evidence import PathName
from prov_memory.model.progress import Progress
from prov_memory.model.reports import ErasureReport, LoadReport, Verification
from prov_memory.rdf import formats
from prov_memory.writing.session import Session


class Bulk(Exports):
    """Transcripts, files of nanopublications and upkeep. `progress` is told how far long work has got."""

    _session: Session

    def ingest(
        self,
        messages_or_path: Iterable[Any] | PathName,
        *,
        format: str | None = None,
        conversation: str | None = None,
        user_is_human: bool = False,
        progress: Progress | None = None,
    ) -> IngestReport:
        """Capture a transcript or import another memory's export, all or none. The format is detected.

        User turns are `human` only with `user_is_human`, or where a Claude Code log shows that a person typed them.
        Imported memories are `model`. What was captured or imported before is not added again.
        """
        from prov_memory.ingest.capture import ingest
        from prov_memory.ingest.transcript import read_transcript

        human = flag(user_is_human, "user_is_human")
        return ingest(
            self._session,
            read_transcript(messages_or_path, format),
            conversation,
            user_is_human=human,
            progress=progress,
        )

    def load(
        self,
        path: PathName,
        *,
        format: str | None = None,
        source: Source | str | None = None,
        accept: bool = False,
        progress: Progress | None = None,
    ) -> LoadReport:
        """Read an export or anyone's nanopublications, all or none. An export restores an empty store.

        Otherwise another store's records are kept, but take effect only with `accept`, and then meet our rules.
        A foreign nanopublication is kept exact, and becomes a claim only if `source` gives it a class. A retraction
        by another key than its target's needs `accept` too.
        """
        from prov_memory.exchange import incoming, load

        file = path_of(path)
        given = None if source is None else member(Source, source, "source")
        content = incoming.read(file, formats.format_to_read(file, format), progress)
        return load.load(self._session, content, given, accept=flag(accept, "accept"), progress=progress)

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
