"""Who signed a record. Anybody can claim to be a store, so only its own key can end a signed claim unasked."""

from collections.abc import Mapping

from prov_memory.exchange.incoming import Incoming
from prov_memory.model.records import Entry, Holding, Revision
from prov_memory.rdf import formats, iris, signatures
from prov_memory.storage.tables import Tables


def key_in(trig: bytes) -> str | None:
    """The public key that signed the record in a ledger row."""
    if b"hasSignature" not in trig:
        return None
    quads = list(formats.parse(trig))
    nanopub = iris.nanopub_of(quads[0][3])
    own = [quad for quad in quads if iris.nanopub_of(quad[3]) == nanopub]
    return signatures.checked_key(own, nanopub, nanopub + "#pubinfo")


def by_another_key(tables: Tables, found: Mapping[str, Incoming]) -> set[str]:
    """The file's records that revise or erase a signed record without its key, and the rest of their changes."""
    erasing, changes = set(), set()
    for iri, each in found.items():
        had = tables.entry(iri)
        if had and each.entry.envelope.stands_for and not had.envelope.stands_for:
            erasing |= {iri} if _keys(tables, found, (iri,)) - {key_in(each.trig)} else set()
        elif (keys := _keys(tables, found, _targets(each.entry))) and keys != {key_in(each.trig)}:
            changes.add(each.entry.envelope.change)
    return erasing | {iri for iri, each in found.items() if each.entry.envelope.change in changes}


def _targets(entry: Entry) -> tuple[str, ...]:
    if isinstance(body := entry.body, Revision) and body.applied:
        return (*body.claims, *body.reverts)
    return body.retracts if isinstance(body, Holding) and body.accepted else ()


def _keys(tables: Tables, found: Mapping[str, Incoming], records: tuple[str, ...]) -> set[str | None]:
    rows = (tables.row(iri) or found.get(iri) for iri in records)
    return {key_in(row.trig) for row in rows if row} - {None}
