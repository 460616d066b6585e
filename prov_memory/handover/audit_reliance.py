"""How many claims rest on each claim."""

from collections import Counter
from collections.abc import Mapping

from prov_memory.belief.node import Node
from prov_memory.belief.ordering import upstream_first

_BATCH = 2**14  # dependents followed in one pass, which keeps each set of them within 2 KB


def dependents(nodes: Mapping[str, Node]) -> Counter[str]:
    """For each claim, the number of other live ones that rest on it by any path within `nodes`.

    A walk from each claim would be quadratic on a chain, and sums would count a diamond twice. So the dependents are
    the bits of an integer that is handed on from conclusions to premises.
    """
    premises = {iri: [each for each in node.premises if each in nodes] for iri, node in nodes.items()}
    derived = [iri for iri, node in nodes.items() if premises[iri] and node.state.status.is_live]
    counts: Counter[str] = Counter()
    for start in range(0, len(derived), _BATCH):
        places = {iri: place for place, iri in enumerate(derived[start : start + _BATCH])}
        arrived: dict[str, int] = {}
        for circle in upstream_first(places, premises.__getitem__):
            resting = 0
            for iri in circle:
                resting |= arrived.pop(iri, 0) | (1 << places[iri] if iri in places else 0)
            count = resting.bit_count()
            for iri in circle:
                counts[iri] += count - (iri in places)
                for premise in premises[iri]:
                    arrived[premise] = arrived.get(premise, 0) | resting
    return counts
