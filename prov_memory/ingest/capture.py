"""Turns become captured claims, classed by the channel that they came through and never by their wording."""

import secrets
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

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
from prov_memory.model.records import Statement
from prov_memory.model.result import Listing
from prov_memory.model.text import clipped, counted, digest, storable
from prov_memory.storage.bars import is_barred
from prov_memory.writing.remember import Prepared, prepare, repeated, write
from prov_memory.writing.session import Session
from prov_memory.writing.writer import Writer

_UNNAMED = "chat-"


class _Capture(NamedTuple):
    turn: Turn
    prepared: Prepared

    @property
    def statement(self) -> Statement:
        return self.prepared.draft.statement


def ingest(
    session: Session,
    parts: Iterable[Turn | Skipped],
    conversation: object,
    *,
    user_is_human: bool,
    progress: Progress | None,
) -> IngestReport:
    """Capture a transcript as one change."""
    name = optional_name(conversation, "conversation")
    read = list(_without_echoes(session, tracked(parts, progress, "Reading")))
    skipped = [part for part in read if isinstance(part, Skipped)]
    offered = list(_captures(session, (part for part in read if isinstance(part, Turn)), user_is_human))
    with session.writing() as writer:
        captures = []
        for capture in offered:
            if is_barred(writer.tables, writer.scope, capture.statement):
                skipped.append(Skipped(capture.turn.where, "erased"))
            else:
                captures.append(capture)
        name = name or _conversation_of(writer, captures)
        nodes = [_written(writer, each, name) for each in tracked(captures, progress, "Writing", len(captures))]
        writer.finish()
        claims = Listing(map(writer.reader.claim, nodes))
        added = len({node.iri for node in nodes if node.envelope.change == writer.change})
    pairs = zip(captures, claims, strict=True)
    demoted = sum(capture.turn.channel is Channel.USER and claim.source is Source.MODEL for capture, claim in pairs)
    warning = (
        f"{counted(demoted, 'user turn')} classed as model, since programs write to the user role too. "
        "If a person typed them, ingest with user_is_human=True (--user-is-human)."
    )
    return IngestReport(name, claims, added, Listing(skipped), Listing([warning] if demoted else []))


def _without_echoes(session: Session, parts: Iterable[Turn | Skipped]) -> Iterator[Turn | Skipped]:
    """Leave out what we recalled ourselves. What cannot be told apart from it is a model's."""

    def words_of(address: str) -> str | None:
        with session.reading() as reader:
            entry = reader.record(address)
        return entry.body.text if entry and isinstance(entry.body, Statement) else None

    for part in parts:
        if isinstance(part, Skipped) or (rest := without_echoes(part.text, words_of)) is None:
            yield part
            continue
        yield Skipped(part.where, "recalled memory")
        if rest.text:
            yield replace(part, text=rest.text, channel=part.channel if rest.clean else Channel.ASSISTANT)


def _captures(session: Session, turns: Iterable[Turn], user_is_human: bool) -> Iterator[_Capture]:
    """A turn is known by itself and by how often it came before, so transcripts can grow and overlap.

    No key depends on another turn, or it would be a way to test a guess at that turn once it is erased.
    """
    seen: Counter[str] = Counter()
    for turn in turns:
        when = turn.observed_at and turn.observed_at.isoformat()
        own = digest(turn.channel.value, turn.id, turn.name, turn.call_id, when, turn.text)
        seen[own] += 1
        yield _Capture(turn, _prepared(session, turn, digest(own, seen[own]), user_is_human))


def _prepared(session: Session, turn: Turn, key: str, user_is_human: bool) -> Prepared:
    name = turn.name and clipped(storable(turn.name), limits.NAME)
    fields: dict[str, Any] = {"text": turn.text, "source": Source.MODEL, "kind": Kind.UTTERANCE, "by": name}
    if turn.channel is Channel.TOOL:
        call = turn.call_id and clipped(turn.call_id, limits.NAME)
        output = ToolOutput(name or "tool", turn.text, f"{call}:{key[:8]}" if call else key[:8])  # call ids repeat
        text = clipped(turn.text if len(turn.text) <= limits.TOOL_OUTPUT else turn.text.lstrip(), limits.TOOL_OUTPUT)
        fields |= {"text": text, "source": Source.TOOL, "kind": Kind.OBSERVATION, "evidence": [output]}
    elif turn.channel is Channel.USER:
        fields |= {"source": Source.HUMAN} if user_is_human else {"by": name or "user"}
    elif turn.channel is Channel.PICKED:
        fields |= {"source": Source.RELAYED, "by": None}
    prepared = prepare(
        session, fields | {"method": Method.CAPTURED, "observed_at": turn.observed_at}, f"{turn.where}: "
    )
    observed = [
        replace(
            each,
            reading=msgspec.structs.replace(each.reading, observed_at=turn.observed_at or each.reading.observed_at),
        )
        for each in prepared.observed
    ]
    return prepared._replace(observed=observed).stating(message=key)


def _conversation_of(writer: Writer, captures: list[_Capture]) -> str | None:
    """The unnamed conversation that has all these turns or only some of them, from the first on; else a new one."""
    keys = [capture.statement.message or "" for capture in captures]
    return (
        (writer.tables.continued_by(writer.scope, keys, _UNNAMED) or _UNNAMED + secrets.token_hex(5)) if keys else None
    )


def _written(writer: Writer, capture: _Capture, conversation: str | None) -> Node:
    """A turn that was captured as a person's is not captured again as a model's."""
    prepared = capture.prepared.stating(conversation=conversation)
    statement = prepared.draft.statement
    known = repeated(writer, statement, writer.scope)
    if known is None and statement.source is Source.MODEL:
        known = repeated(writer, msgspec.structs.replace(statement, source=Source.HUMAN), writer.scope)
    return known or write(writer, prepared)
