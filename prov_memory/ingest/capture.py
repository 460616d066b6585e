"""Turns become captured claims, classed by the channel that they came through and never by their wording."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import compress
from typing import Any

import msgspec

from prov_memory.belief.node import Node
from prov_memory.ingest.report import IngestReport
from prov_memory.ingest.turns import Channel, Skipped, Turn
from prov_memory.model import limits
from prov_memory.model.draft import optional_name
from prov_memory.model.echo import without_echoes
from prov_memory.model.enums import Kind, Method, Source
from prov_memory.model.evidence import ToolOutput
from prov_memory.model.progress import Progress, tracked
from prov_memory.model.result import Listing
from prov_memory.model.text import clipped, counted, digest, storable
from prov_memory.storage.bars import is_barred
from prov_memory.writing.remember import Prepared, prepare, repeated, write
from prov_memory.writing.session import Session
from prov_memory.writing.writer import Writer


def ingest(
    session: Session,
    parts: Iterable[Turn | Skipped],
    conversation: object,
    *,
    user_is_human: bool,
    progress: Progress | None,
) -> IngestReport:
    """Capture a transcript as one change."""
    named = optional_name(conversation, "conversation")
    read = list(_without_echoes(tracked(parts, progress, "Reading")))
    turns = [part for part in read if isinstance(part, Turn)]
    keys = list(_keys(turns, named=named is not None))
    name = named or (f"chat-{keys[0][:8]}" if keys else None)
    captures = [_prepared(session, turn, key, name, user_is_human) for turn, key in zip(turns, keys, strict=True)]
    with session.writing() as writer:
        barred = [is_barred(writer.tables, writer.scope, each.draft.statement.text) for each in captures]
        read += [Skipped(turn.where, "erased") for turn in compress(turns, barred)]
        kept = [not each for each in barred]
        turns, captures = list(compress(turns, kept)), list(compress(captures, kept))
        nodes = [_capture(writer, each) for each in tracked(captures, progress, "Writing", len(captures))]
        writer.finish()
        claims = Listing(map(writer.reader.claim, nodes))
        added = len({node.iri for node in nodes if node.envelope.change == writer.change})
    demoted = sum(t.channel is Channel.USER and c.source is Source.MODEL for t, c in zip(turns, claims, strict=True))
    warning = (
        f"{counted(demoted, 'user turn')} classed as model, since programs write to the user role too. "
        "If a person typed them, ingest with user_is_human=True (--user-is-human)."
    )
    skipped = Listing(part for part in read if isinstance(part, Skipped))
    return IngestReport(name, claims, added, skipped, Listing([warning] if demoted else []))


def _without_echoes(parts: Iterable[Turn | Skipped]) -> Iterator[Turn | Skipped]:
    """Leave out what we recalled ourselves. A tool's result with any of it in is ours as a whole."""
    for part in parts:
        if isinstance(part, Skipped) or (rest := without_echoes(part.text)) == part.text:
            yield part
            continue
        yield Skipped(part.where, "recalled memory")
        if rest and part.channel is not Channel.TOOL:
            yield replace(part, text=rest)


def _keys(turns: list[Turn], *, named: bool) -> Iterator[str]:
    """What identifies each turn, so that a transcript that has grown adds only its new turns.

    In a named conversation, that is the turn itself and how often it came before, so overlapping windows work too.
    Otherwise two conversations could share a name, and all that came before the turn counts.
    """
    seen: Counter[str] = Counter()
    key = ""
    for turn in turns:
        when = turn.observed_at and turn.observed_at.isoformat()
        own = digest(turn.channel.value, turn.id, turn.name, turn.call_id, when, turn.text)
        seen[own] += 1
        key = digest(own, seen[own] if named else key)
        yield key


def _prepared(session: Session, turn: Turn, key: str, conversation: str | None, user_is_human: bool) -> Prepared:
    name = turn.name and clipped(storable(turn.name), limits.NAME)
    fields: dict[str, Any] = {"text": turn.text, "source": Source.MODEL, "kind": Kind.UTTERANCE, "by": name}
    if turn.channel is Channel.TOOL:
        call = turn.call_id and clipped(turn.call_id, limits.NAME)
        output = ToolOutput(name or "tool", turn.text, f"{call}:{key[:8]}" if call else key[:8])  # call ids repeat
        text = clipped(turn.text if len(turn.text) <= limits.TOOL_OUTPUT else turn.text.lstrip(), limits.TOOL_OUTPUT)
        fields |= {"text": text, "source": Source.TOOL, "kind": Kind.OBSERVATION, "evidence": [output]}
    elif turn.channel is Channel.USER:
        fields |= {"source": Source.HUMAN} if user_is_human else {"by": name or "user"}
    fields |= {"method": Method.CAPTURED, "conversation": conversation, "observed_at": turn.observed_at}
    drafted, observed, place = prepare(session, fields, f"{turn.where}: ")
    if turn.observed_at:
        observed = [
            replace(o, reading=msgspec.structs.replace(o.reading, observed_at=turn.observed_at)) for o in observed
        ]
    return Prepared(
        replace(drafted, statement=msgspec.structs.replace(drafted.statement, message=key)), observed, place
    )


def _capture(writer: Writer, capture: Prepared) -> Node:
    """A turn that was captured as a person's is not captured again as a model's."""
    statement = capture.draft.statement
    known = repeated(writer, statement, writer.scope)
    if known is None and statement.source is Source.MODEL:
        known = repeated(writer, msgspec.structs.replace(statement, source=Source.HUMAN), writer.scope)
    return known or write(writer, capture)
