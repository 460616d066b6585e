"""The calls that give records to other programs."""

from pathlib import Path
from typing import IO, TYPE_CHECKING, Unpack, cast

from prov_memory.exchange.files import output_to, path_of
from prov_memory.model.evidence import PathName
from prov_memory.model.filters import Filters, selection
from prov_memory.model.progress import Progress
from prov_memory.rdf import formats
from prov_memory.writing.session import Session

if TYPE_CHECKING:
    import rdflib


class Exports:
    """Files and objects for other stores and tools."""

    _session: Session

    def export(
        self,
        path: PathName | IO[bytes],
        *,
        format: str | None = None,
        state: bool = False,
        progress: Progress | None = None,
        **filters: Unpack[Filters],
    ) -> int:
        """Write the visible nanopublications as TriG, N-Quads or JSON-LD, and give their number.

        With filters, it writes the matching claims and the records that decide their status. `state` adds the store's
        view as the default graph. A file is replaced only once it is complete.
        """
        from prov_memory.exchange.export import export

        target = cast("IO[bytes]", path) if hasattr(path, "write") else path_of(path)
        name, chosen = formats.format_of(target if isinstance(target, Path) else None, format), selection(filters)
        with self._session.reading() as reader, output_to(target) as output:
            return export(reader, output, name, chosen, state=state, progress=progress)

    def to_rdflib(self) -> "rdflib.Dataset":
        """The visible nanopublications as named graphs, with the store's view as the default graph."""
        from prov_memory.exchange.export import to_rdflib

        with self._session.reading() as reader:
            return to_rdflib(reader)
