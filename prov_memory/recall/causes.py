"""Why a claim is not active, in words."""

from typing import TYPE_CHECKING

from prov_memory.belief.node import Flaw, Mark, Node, Standing
from prov_memory.belief.tables import Link
from prov_memory.model.claim import Receipt
from prov_memory.model.enums import Action, Basis, NoteRole, ReceiptState, Status, Verb
from prov_memory.model.names import id_of
from prov_memory.model.records import Envelope, Erasure
from prov_memory.model.redaction import ERASED
from prov_memory.model.text import inline
from prov_memory.model.times import short

if TYPE_CHECKING:
    from prov_memory.recall.reader import Reader

_BECAUSE = {
    Basis.CLASS: "a guess gives way to any other class",
    Basis.TRUST: "a trust rule ranks its asserter higher",
    Basis.RULING: "a ruling rejected this value",
    Basis.RECEIPT: "a check found that its evidence moved, and the other's has not",
    Basis.CHANGE: "the same asserter later observed another value",
    Basis.REOBSERVATION: "the same source later showed another value",
}
_AS_RECORDED = "a loaded record says so"  # with a basis on which this store ends no claim
_ADVICE = {Action.ASK: "ask the person", Action.RERUN: "rerun the tool", Action.DROP: "drop both"}


def cause(reader: "Reader", node: Node, evidence: tuple[Receipt, ...]) -> str | None:
    """The cause of a claim's status. It quotes nothing that the reader may not see."""
    state = node.state
    match state.status:
        case Status.ERASED:
            return _erased(reader, node)
        case Status.CORRECTED:
            return _replaced(reader, node.marked(Verb.CORRECT)[-1])
        case Status.RETRACTED:
            mark = node.marked(Verb.RETRACT)[-1]
            return f"{mark.by} withdrew it{_said(reader, mark)}"
        case Status.SUPERSEDED:
            return _superseded(reader, node)
        case Status.EXPIRED:
            for mark in node.marked(Verb.FULFIL):
                return f"{mark.by} says it was fulfilled{_said(reader, mark)}"
            return f"it ended on {short(node.end or reader.now)}"
        case Status.DEFEATED if state.standing:
            return f"it lost to {_other(reader, state.standing)}; {_why_lost(reader, node, state.standing)}"
        case Status.DISPUTED if state.standing:
            return f"it conflicts with {_other(reader, state.standing)}; {_ADVICE[state.standing.action or Action.ASK]}"
        case Status.UNSUPPORTED | Status.STALE if state.flaw:
            return _flawed(reader, state.flaw, evidence)
    return None


def mention(node: Node) -> str:
    """A claim as another's label names it: its class, its id and its first words."""
    return f'{node.claim.source} claim {id_of(node.iri)} "{inline(node.claim.text, 60)}"'


def _erased(reader: "Reader", node: Node) -> str:
    when = short(node.envelope.erased_at or reader.now)
    for entry in reader.tables.linked_entries(node.iri, Link.ABOUT):
        if isinstance(entry.body, Erasure):
            return f"{entry.body.by} erased it on {when}{_said(reader, entry.envelope)}"
    return f"it was erased on {when}"


def _said(reader: "Reader", of: Mark | Envelope) -> str:
    reason = reader.note(of.change, NoteRole.REASON)
    return f', saying "{inline(reason, 160)}"' if reason else ""


def _other(reader: "Reader", standing: Standing) -> str:
    other = reader.visible(standing.other)
    return mention(other) if other else f"claim {id_of(standing.other)}"


def _replaced(reader: "Reader", mark: Mark) -> str:
    return f"{mark.by} replaced it with {id_of(mark.other or '')}{_said(reader, mark)}"


def _why_lost(reader: "Reader", node: Node, standing: Standing) -> str:
    rulings = [mark for mark in node.marked(Verb.RESOLVE) if mark.other == standing.other]
    if standing.basis is Basis.RULING and rulings:
        return f"{rulings[-1].by} ruled so{_said(reader, rulings[-1])}"
    return _BECAUSE.get(standing.basis, _AS_RECORDED)


def _superseded(reader: "Reader", node: Node) -> str | None:
    for mark in node.marked(Verb.SUPERSEDE):
        return _replaced(reader, mark)
    succession = node.state.succession
    if succession is None:
        return None
    return f"{id_of(succession.other)} replaced it; {_BECAUSE.get(succession.basis, _AS_RECORDED)}"


def _flawed(reader: "Reader", flaw: Flaw, evidence: tuple[Receipt, ...]) -> str:
    if flaw.horizon:
        return f"its horizon passed on {short(flaw.horizon)}"
    if flaw.premise:
        if reader.visible(flaw.premise) is None:
            return "it rests on a premise outside your view that is no longer active"
        return f"its premise {id_of(flaw.premise)} is {flaw.status}"
    for receipt in evidence:
        if receipt.iri == flaw.evidence and receipt.locator == ERASED:
            return "its receipt was erased"
        if receipt.iri == flaw.evidence:
            return f"{receipt.label} {'is gone' if receipt.state is ReceiptState.LOST else 'has changed'}"
    return "it was drawn from evidence about different identities"
