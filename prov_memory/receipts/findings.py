"""What a check is asked about, and what it answers."""

from typing import NamedTuple

from prov_memory.model.enums import ReceiptState
from prov_memory.model.evidence import Reading
from prov_memory.receipts.spans import Span
from prov_memory.receipts.unseen import GoneError, UnseenError


class Target(NamedTuple):
    """A reading to check. `confined` if a model supplied it or it was loaded from a file."""

    reading: Reading
    excerpt: str | None
    confined: bool

    @property
    def span(self) -> Span | None:
        """The quote or lines that were cited, unless it was the whole thing."""
        length = self.reading.span_length
        return None if length is None else Span(self.excerpt or "", length, self.reading.fingerprint)


class Finding(NamedTuple):
    """What a check found. No `state` means unchecked; `elsewhere` that it fails here but was seen on another branch."""

    state: ReceiptState | None
    detail: str
    elsewhere: bool = False


UNCHANGED = Finding(ReceiptState.HELD, "unchanged")
OUT_OF_TIME = Finding(None, "there was no time left to check it")


def stale(detail: str) -> Finding:
    """The finding for evidence that moved."""
    return Finding(ReceiptState.STALE, detail)


def unseen(error: UnseenError) -> Finding:
    """The finding for evidence that was not seen: lost only if it is certainly gone."""
    return Finding(ReceiptState.LOST if isinstance(error, GoneError) else None, error.cause)
