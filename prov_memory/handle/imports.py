"""The calls that take in what other programs wrote."""

from collections.abc import Iterable
from typing import Any

from prov_memory.exchange.files import path_of
from prov_memory.ingest.report import IngestReport
from prov_memory.model.draft import flag
from prov_memory.model.enums import Source, member
from prov_memory.model.evidence import PathName
from prov_memory.model.progress import Progress
from prov_memory.model.reports import LoadReport
from prov_memory.rdf import formats
from prov_memory.writing.session import Session


class Imports:
    """Transcripts, other memories' exports and nanopublications. `progress` is told how far long work has got."""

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
