"""Take an audit from one snapshot."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from prov_memory.belief.node import Node
from prov_memory.handover import audit_drift
from prov_memory.handover.audit_reliance import dependents
from prov_memory.handover.audit_result import LISTED, Audit, Guess, Guesses, NoHorizon
from prov_memory.handover.audit_rewrites import hedge_loss
from prov_memory.model.claim import Claim
from prov_memory.model.enums import Source, Status
from prov_memory.model.filters import Selection
from prov_memory.model.result import Listing
from prov_memory.recall import search
from prov_memory.recall.reader import Reader


def audit(reader: Reader, selection: Selection) -> Audit:
    """Audit the selected claims. Their inputs, dependents and conversations are found among all that is visible."""
    everything = Selection(as_of=selection.as_of)
    visible = {node.iri: node for node in _nodes(reader, everything)}
    chosen = list(visible.values()) if selection == everything else [visible[n.iri] for n in _nodes(reader, selection)]
    live = [node for node in chosen if node.state.status.is_live]
    show = partial(reader.claim, now=selection.as_of)
    return Audit(
        at=selection.as_of or reader.now,
        total=len(chosen),
        live=len(live),
        filtered_out=len(visible) - len(chosen),
        classes=audit_drift.by_class(Counter(node.claim.source for node in chosen)),
        over_time=audit_drift.over_time(chosen),
        by_conversation_length=audit_drift.by_conversation_length(chosen, visible.values()),
        hedge_loss=hedge_loss(chosen, visible, show),
        no_horizon=_no_horizon(live, show),
        guesses=_guesses(live, visible, show),
    )


def _nodes(reader: Reader, selection: Selection) -> Iterator[Node]:
    return search.matching(reader, replace(selection, statuses=frozenset(Status) - {Status.ERASED}))


def _no_horizon(live: list[Node], show: Callable[[Node], Claim]) -> NoHorizon:
    laundered: list[Node] = []
    others: list[Node] = []
    for node in reversed(live):
        if not node.state.recheckable and (claim := show(node)).horizon is None:
            (laundered if claim.possibly_laundered else others).append(node)
    found = laundered + others
    return NoHorizon(len(found), len(laundered), Listing(map(show, found[:LISTED])))


def _guesses(live: list[Node], visible: dict[str, Node], show: Callable[[Node], Claim]) -> Guesses:
    counts = dependents(visible)
    guesses = [node for node in live if node.claim.source is Source.MODEL and counts[node.iri]]
    guesses.sort(key=lambda node: -counts[node.iri])
    return Guesses(len(guesses), Listing(Guess(show(node), counts[node.iri]) for node in guesses[:LISTED]))
