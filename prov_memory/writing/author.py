"""Who writes."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from prov_memory.model.gate import Gate

if TYPE_CHECKING:
    from prov_memory.rdf.signatures import Signer


@dataclass(frozen=True)
class Author:
    """Who writes, what they may read, and the key that they sign with."""

    agent: str
    gate: Gate
    signer: "Signer | None" = None


THE_STORE = Author("prov-memory", Gate("", "prov-memory", None))
"""Writes what follows from time alone, or from a change in another scope."""
