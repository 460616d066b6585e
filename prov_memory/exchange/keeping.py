"""How a foreign nanopublication is kept: in the ledger row of the record that holds it, after that record."""

from prov_memory.belief.holdings import holdings
from prov_memory.belief.tables import Link
from prov_memory.rdf import formats, sealing
from prov_memory.rdf.foreign import Foreign
from prov_memory.storage.tables import Tables


def must_seal(tables: Tables, nanopub: Foreign) -> bool:
    """Whether its quads could pass for the store's, or would mix with those of another one of the same name."""
    others = (
        body for name in (nanopub.iri, *nanopub.holding.graphs) for _, body in holdings(tables, name, Link.OCCUPIES)
    )
    return any(body.digest != nanopub.holding.digest for body in others) or sealing.speaks_for_store(
        nanopub, tables.meta("base")
    )


def kept(tables: Tables, nanopub: Foreign | None) -> bytes:
    """What follows the record in its row."""
    if nanopub is None:
        return b""
    return formats.to_foreign_trig(sealing.sealed(nanopub) if must_seal(tables, nanopub) else nanopub.quads)
