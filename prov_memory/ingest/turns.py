"""What a transcript is made of, whatever its format: turns, and the parts that were left out."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from prov_memory.model.result import Result


class Channel(StrEnum):
    """Where a text came from. It follows the text's block, which may differ from its message's role."""

    USER = "user"
    ASSISTANT = "assistant"
    TOOL = "tool"
    PICKED = "picked"
    """An option that a model worded and a person chose."""


@dataclass(frozen=True)
class Turn:
    """One text block or one tool result."""

    channel: Channel
    text: str
    """The words, unchanged and never blank."""
    where: str
    """The place, for people: `message 4`, `line 12`, `message 4, block 2`."""
    id: str | None = None
    """The message's own id, which all its blocks share."""
    name: str | None = None
    """The message's `name`. For a tool result it is the tool's name, or `tool` if that is unknown."""
    call_id: str | None = None
    """The id of the call that a tool result answers. Ids repeat in real transcripts."""
    observed_at: datetime | None = None
    """The message's `timestamp`."""
    typed: bool = False
    """Whether the format shows that a person typed this user turn."""
    session: str | None = None
    """The session that a log names. Hooks may have captured its turns already, under other keys."""
    shows: tuple[str, ...] = ()
    """The files whose content a tool result holds. If the agent wrote one, the result is a model's."""


@dataclass(frozen=True)
class PeerMemory:
    """An entry of another memory's export."""

    peer: str
    text: str
    where: str
    id: str | None = None
    owner: str | None = None
    """The user, agent or group whose memory it is."""
    subject: str | None = None
    words: str | None = None
    """The peer's own words, if `text` has more."""
    details: Sequence[tuple[str, object]] = ()
    observed_at: datetime | None = None
    valid_from: datetime | None = None
    valid_until: datetime | None = None


@dataclass(frozen=True)
class Written:
    """At this point of a log, the agent wrote to these files."""

    paths: tuple[str, ...]


@dataclass(frozen=True)
class Caution:
    """Something that the caller should know about the input as a whole."""

    text: str


@dataclass(frozen=True)
class Skipped(Result):
    """A part of an input that gave no claim. From `ingest`, `reason` is a short fixed phrase to count by."""

    where: str
    reason: str

    def __str__(self) -> str:
        return f"{self.where}: {self.reason}"


Part = Turn | PeerMemory | Written | Caution | Skipped
