"""Finding the claim that a turn was captured as before, so that it is not captured twice."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec.structs import replace

from prov_memory.belief.stored_claim import StoredClaim
from prov_memory.ingest.turns import Channel, Turn
from prov_memory.model import limits
from prov_memory.model.enums import Source
from prov_memory.model.filters import Selection
from prov_memory.model.records import ClaimRecord
from prov_memory.model.strings import clipped, digest
from prov_memory.store.writer import Writer
from prov_memory.writing.remember import repeated


class EarlierCaptures:
    """Finds a turn by its key; or, for a session's log, among what hooks captured of that session.

    Such a capture stands for one turn only, so words that were said twice stay two turns.
    """

    def __init__(self, writer: Writer, offered: Iterable[ClaimRecord]) -> None:
        self._writer = writer
        self._keys = {record.message for record in offered}
        self._others: dict[str | None, dict[str, list[str]]] = {}
        self._taken: set[str] = set()

    def find(self, turn: Turn, record: ClaimRecord) -> StoredClaim | None:
        """The claim that this turn became before."""
        classes = _classes(turn, record)
        for source in classes:
            if known := repeated(self._writer, replace(record, source=source), self._writer.scope):
                return known
        if turn.session is None:
            return None
        others = self._others_in(record.conversation)
        keys = [
            *([digest(turn.call_id)] if turn.call_id else []),
            *(_content_key(each, record.text) for each in classes),
        ]
        iri = next((iri for key in keys for iri in others.get(key, ()) if iri not in self._taken), None)
        if iri is None:
            return None
        self._taken.add(iri)
        return self._writer.fold.stored_claims([iri])[0]

    def _others_in(self, conversation: str | None) -> dict[str, list[str]]:
        """Captures under other keys, by class and words; and by call, since a hook spells a result differently."""
        if conversation not in self._others:
            others = self._others[conversation] = defaultdict(list)
            for stored in self._writer.tables.every(Selection(conversation=conversation), [self._writer.scope]):
                if stored.claim.message and stored.claim.message not in self._keys:
                    others[_content_key(stored.claim.source, stored.claim.text)].append(stored.iri)
                    for receipt in self._writer.reader.claim(stored).evidence if stored.claim.evidence else ():
                        others[digest(_call_id(receipt.locator or ""))].append(stored.iri)
        return self._others[conversation]


def _classes(turn: Turn, record: ClaimRecord) -> list[Source]:
    """A person's turn is not captured again as a model's, nor a result because its file was written since."""
    if turn.channel is Channel.TOOL:
        return [Source.TOOL, Source.MODEL]
    demoted = record.source is Source.MODEL and turn.channel is Channel.USER
    return [Source.MODEL, Source.HUMAN] if demoted else [record.source]


def _content_key(source: Source, text: str) -> str:
    """A hash of a class and a text. A model's text is clipped first, as a hook clips a sub-agent's long result."""
    return digest(source.value, (clipped(text, limits.TOOL_OUTPUT) if source is Source.MODEL else text).split())


def _call_id(locator: str) -> str:
    """The call in the locator of a captured result, `TOOL#CALL:KEY`."""
    return locator.rpartition("#")[2].rpartition(":")[0]
