"""The calls that give records to other programs."""

from collections.abc import Iterable
from pathlib import Path
from typing import IO, TYPE_CHECKING, Unpack, cast

from prov_memory.exchange.files import output_to, path_of
from prov_memory.model.answers import Change
from prov_memory.model.claim import ClaimRef
from prov_memory.model.evidence import PathName
from prov_memory.model.filters import Filters, selection
from prov_memory.model.progress import Progress
from prov_memory.model.times import TimeLike
from prov_memory.writing.session import Session

if TYPE_CHECKING:
    import rdflib


def _target(path: PathName | IO[bytes]) -> Path | IO[bytes]:
    return cast("IO[bytes]", path) if hasattr(path, "write") else path_of(path)


class Exports:
    """Files and objects for other stores and tools."""

    _session: Session

    def export(
        self,
        path: PathName | IO[bytes],
        *,
        format: str | None = None,
        state: bool = False,
        claims: ClaimRef | Iterable[ClaimRef] | None = None,
        after: ClaimRef | Change | TimeLike | None = None,
        progress: Progress | None = None,
        **filters: Unpack[Filters],
    ) -> int:
        """Write the visible nanopublications as TriG, N-Quads, JSON-LD, PROV-JSON or PROV-N, and give their number.

        Given `claims`, `after` or filters, it writes the claims that match them all, with their lineage and the records
        that decide their status. `state` adds the store's view as the default graph; PROV always has labels and
        statuses. A file is replaced only once it is complete.
        """
        from prov_memory.exchange.export import chosen, export, format_of

        target = _target(path)
        name, selected = format_of(target if isinstance(target, Path) else None, format), selection(filters)
        with self._session.reading() as reader:
            seqs = chosen(reader, selected, claims, after)
            with output_to(target) as output:
                return export(reader, output, name, seqs, state=state, progress=progress)

    def export_changes(self, path: PathName | IO[bytes], *, after: Change | TimeLike | None = None) -> str:
        """Write the SPARQL Update that makes another triple store hold what `export(state=True)` now would.

        Gives the cursor to pass as `after` next time; a change or a time will do too. Without `after` it writes
        everything. The update leaves that store's own data alone, repeats erasures there, and can be applied twice.
        """
        from prov_memory.exchange.feed import planned, write

        target = _target(path)
        with self._session.following() as reader:
            start = planned(reader, after)
            with output_to(target) as output:
                return write(reader, output, start)

    def to_rdflib(self) -> "rdflib.Dataset":
        """The visible nanopublications as named graphs, with the store's view as the default graph."""
        from prov_memory.exchange.export import to_rdflib

        with self._session.reading() as reader:
            return to_rdflib(reader)
