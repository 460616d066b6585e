"""Which claims restate others, and what that did to their hedges."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import NamedTuple

from prov_memory.belief.node import Node
from prov_memory.belief.ordering import upstream_first
from prov_memory.handover.audit_result import LISTED, Generation, HedgeLoss, How, Rewrite
from prov_memory.model.certainty import Overstatement, overstatement, plain_words
from prov_memory.model.claim import Claim
from prov_memory.model.enums import Method, Verb
from prov_memory.model.hedges import hedges
from prov_memory.model.result import Listing
from prov_memory.model.text import folded

_ALIKE = 0.6  # the Dice coefficient of two texts' words from which one rewords the other
_DEEPEST = 10  # rewrites this far from the original, or further, are counted together
_INPUTS = 3


class _Restating(NamedTuple):
    how: How
    inputs: list[str]


class _Step(NamedTuple):
    node: Node
    how: How
    inputs: list[str]
    depth: int
    from_hedged: bool
    change: Overstatement


def hedge_loss(chosen: Iterable[Node], visible: Mapping[str, Node], show: Callable[[Node], Claim]) -> HedgeLoss:
    """The hedge loss of the rewrites among `chosen`, traced back through `visible`."""

    @cache
    def hedged(iri: str) -> bool:
        return bool(hedges(visible[iri].claim.text))

    def shown(step: _Step) -> Rewrite:
        inputs = sorted(step.inputs, key=hedged, reverse=True)
        return Rewrite(
            claim=show(step.node),
            how=step.how,
            depth=step.depth,
            dropped=step.change.dropped,
            added=step.change.added,
            inputs=Listing(show(visible[iri]) for iri in inputs[:_INPUTS]),
            inputs_total=len(inputs),
        )

    traced = _steps(visible, hedged)
    steps = [traced[node.iri] for node in chosen if node.iri in traced]
    overstated = [step for step in reversed(steps) if any(step.change)]
    overstated.sort(key=lambda step: (not step.node.state.status.is_live, -sum(map(len, step.change))))
    return HedgeLoss(
        rewrites=len(steps),
        overstated=len(overstated),
        generations=_generations(steps, hedged),
        dropped=_commonest(step.change.dropped for step in overstated),
        added=_commonest(step.change.added for step in overstated),
        worst=Listing(map(shown, overstated[:LISTED])),
    )


def _steps(nodes: Mapping[str, Node], hedged: Callable[[str], bool]) -> dict[str, _Step]:
    """Every rewrite, each worked out after those that it restates."""
    found = _restatings(nodes)
    steps: dict[str, _Step] = {}
    for circle in reversed(upstream_first(found, lambda iri: found[iri].inputs if iri in found else ())):
        for iri in filter(found.__contains__, circle):
            how, inputs = found[iri]
            depth = 1 + max(steps[each].depth if each in steps else 0 for each in inputs)
            from_hedged = any(steps[each].from_hedged if each in steps else hedged(each) for each in inputs)
            change = overstatement(nodes[iri].claim.text, [nodes[each].claim.text for each in inputs])
            steps[iri] = _Step(nodes[iri], how, inputs, depth, from_hedged, change)
    return steps


def _restatings(nodes: Mapping[str, Node]) -> dict[str, _Restating]:
    """The claims that restate others. A replacement is compared with what it replaced, whatever it rests on."""

    @cache
    def words(iri: str) -> frozenset[str]:
        return plain_words(nodes[iri].claim.text)

    found: dict[str, _Restating] = {}
    for iri, node in nodes.items():
        for mark in node.marked(Verb.CORRECT, Verb.SUPERSEDE):
            if mark.other and mark.other in nodes:
                how: How = "correction" if mark.verb is Verb.CORRECT else "supersession"
                found.setdefault(mark.other, _Restating(how, [])).inputs.append(iri)
    for iri, node in nodes.items():
        if iri in found:
            continue
        how, inputs = "summary", [each for each in node.claim.premises if each in nodes]
        if node.claim.method is not Method.SUMMARIZED:
            how, inputs = "rewording", [each for each in inputs if _alike(words(iri), words(each))]
        if inputs:
            found[iri] = _Restating(how, inputs)
    return found


def _alike(one: frozenset[str], other: frozenset[str]) -> bool:
    shared = len(one & other)
    return shared > 0 and 2 * shared / (len(one) + len(other)) >= _ALIKE


def _generations(steps: list[_Step], hedged: Callable[[str], bool]) -> Listing[Generation]:
    by_depth: defaultdict[int, list[_Step]] = defaultdict(list)
    for step in steps:
        by_depth[min(step.depth, _DEEPEST)].append(step)
    return Listing(
        Generation(
            label=f"{depth}+" if depth == _DEEPEST else str(depth),
            rewrites=len(peers),
            dropping=sum(bool(step.change.dropped) for step in peers),
            boosting=sum(bool(step.change.added) for step in peers),
            from_hedged=sum(step.from_hedged for step in peers),
            unhedged=sum(step.from_hedged and not hedged(step.node.iri) for step in peers),
        )
        for depth, peers in sorted(by_depth.items())
    )


def _commonest(cues: Iterable[tuple[str, ...]]) -> dict[str, int]:
    return dict(Counter(cue for each in cues for cue in dict.fromkeys(map(folded, each))).most_common(LISTED))
