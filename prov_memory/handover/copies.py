"""Keeping the copies that an earlier capsule brought in step with a later one.

A copy is here on the sender's word, so the sender's word can end or narrow it. Claims that were written here are never
changed in this way.
"""

from typing import Any

from prov_memory.belief.node import Node
from prov_memory.belief.tables import Link
from prov_memory.handover.entries import CapsuleEntry, Ended
from prov_memory.model.enums import ONCE_TRUE, NoteRole, Verb
from prov_memory.model.records import Revision
from prov_memory.writing.writer import Writer

_SENDER = "a hand-over"


def is_copy(writer: Writer, node: Node) -> bool:
    """Whether a claim came by a capsule into the scope that is being written."""
    return node.claim.handed_from is not None and node.scope == writer.scope


def end(writer: Writer, ended: Ended) -> list[str]:
    """End the copies of claims that the sender no longer believes, and give their IRIs."""
    outdated = []
    for key, status in ended.claims.items():
        for node in writer.fold.nodes(writer.tables.linked(key, Link.HANDED)):
            if is_copy(writer, node) and node.state.status.is_live and not status.is_live:
                until = writer.now if status in ONCE_TRUE else None
                _revise(writer, node, Verb.NARROW if until else Verb.RETRACT, valid_until=until)
                outdated.append(node.iri)
    if outdated:
        writer.note(writer.change, NoteRole.REASON, "the sender no longer believes it")
    return outdated


def is_outlived(node: Node, ended: Ended | None) -> bool:
    """Whether only a capsule ended this copy, before this one was made. The sender then believes the claim again."""
    endings = node.marked(Verb.CORRECT, Verb.SUPERSEDE, Verb.RETRACT)
    return bool(ended and endings and all(mark.by == _SENDER and mark.at < ended.at for mark in endings))


def follow(writer: Writer, node: Node, entry: CapsuleEntry) -> None:
    """Give a copy the limits and the confirmations that its entry has and it lacks."""
    state = node.state
    if entry.context and not state.context:
        _revise(writer, node, Verb.NARROW, context=entry.context)
    if entry.valid_until and not (state.own_until and state.own_until <= entry.valid_until):
        _revise(writer, node, Verb.NARROW, valid_until=entry.valid_until)
    confirmed = {(mark.source, mark.by) for mark in node.marked(Verb.CONFIRM)}
    for voice in entry.confirmed_by:
        if (voice.source, voice.by) not in confirmed:
            writer.add(Revision(verb=Verb.CONFIRM, source=voice.source, by=voice.by, claims=(node.iri,)))


def _revise(writer: Writer, node: Node, verb: Verb, **limits: Any) -> None:
    writer.add(Revision(verb=verb, source=node.claim.source, by=_SENDER, claims=(node.iri,), **limits))
