"""What the bulk calls return."""

from dataclasses import dataclass

from prov_memory.model.result import Listing, Result
from prov_memory.model.text import counted


@dataclass(frozen=True)
class LoadReport(Result):
    """What `load` did with the nanopublications in a file."""

    added: int
    """Records that took effect."""
    held: int
    """Records of another store that are kept, but take no effect until they are loaded with `accept=True`."""
    known: int
    """Records that the store had already."""

    def __str__(self) -> str:
        said = f"Loaded {counted(self.added, 'record')}; {self.known:,} already here."
        waiting = f" {self.held:,} from another store take no effect until loaded with accept=True (--accept)."
        return said + (waiting if self.held else "")


@dataclass(frozen=True)
class Verification(Result):
    """What `verify` found."""

    _computed = ("ok",)

    records: int
    problems: Listing[str]

    @property
    def ok(self) -> bool:
        """Whether nothing is wrong."""
        return not self.problems

    def __str__(self) -> str:
        if self.ok:
            return f"{counted(self.records, 'record')} verified: hashes, shapes, views and graph."
        return "\n".join([f"{counted(len(self.problems), 'problem')}:", *(f"  {each}" for each in self.problems)])
