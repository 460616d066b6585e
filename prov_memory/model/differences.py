"""Pairs of English texts that say the same but for one value or a negation, found by rules and without a model.

Texts are filed under the frames of what they assert, and only texts with a frame in common are compared.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import islice, takewhile
from typing import NamedTuple

from prov_memory.model.assertions import Assertion, assertions
from prov_memory.model.clauses import clauses
from prov_memory.model.quantities import Quantity, disagree
from prov_memory.model.text import inline

_SHOWN = 40

NEIGHBOURS = 20
"""How many earlier texts with the same frame a text is compared with."""

PAIRS_A_FRAME = 3
"""So that a long series of readings does not crowd out everything else."""


class Difference(NamedTuple):
    """The places of two texts, and what differs between them: `8080 or 9090`."""

    earlier: int
    later: int
    phrase: str


def differences(
    texts: Sequence[str],
    groups: Sequence[Hashable] | None = None,
    comparable: Callable[[int, int], bool] = lambda earlier, later: True,
) -> Iterator[Difference]:
    """Pairs that seem to disagree, each once, from the last text backwards. The work is linear in the texts.

    Two texts are paired only if their `groups` are equal and their places are `comparable`.

    >>> list(differences(["The API listens on 8080.", "Sam likes tea", "API is listening on port 9090"]))
    [Difference(earlier=0, later=2, phrase='8080 or 9090')]
    """
    filed: dict[Hashable, list[tuple[int, Assertion]]] = {}
    said: list[tuple[int, Hashable, int]] = []
    for place, text in enumerate(texts):
        for clause in clauses(text):
            for assertion in assertions(clause):
                key = (groups[place] if groups else None, assertion.slot, *sorted(assertion.frame))
                alike = filed.setdefault(key, [])
                if alike:
                    said.append((place, key, len(alike)))
                alike.append((place, assertion))
    seen: set[tuple[int, int]] = set()
    given: Counter[Hashable] = Counter()
    for later, frame, position in reversed(said):
        alike = filed[frame]
        mine = alike[position][1]
        nearest = reversed(alike[max(position - NEIGHBOURS, 0) : position])
        rivals = (
            (earlier, theirs)
            for earlier, theirs in nearest
            if earlier != later and _disagree(theirs, mine) and comparable(earlier, later)
        )
        for earlier, theirs in islice(rivals, PAIRS_A_FRAME - given[frame]):
            given[frame] += 1
            if (earlier, later) not in seen:
                seen.add((earlier, later))
                yield Difference(earlier, later, _phrase(theirs.shown, mine.shown))


def _phrase(*values: str) -> str:
    """Long values lose the start that they share, so that what differs is not what gets cut."""
    alike = takewhile(lambda letters: len(set(letters)) == 1, zip(*values, strict=False))
    shared = len(list(alike)) - 10 if max(map(len, values)) > _SHOWN else 0
    return " or ".join(inline("…" + value[shared:] if shared > 1 else value, _SHOWN) for value in values)


def _disagree(one: Assertion, other: Assertion) -> bool:
    if (one.loose and other.loose) or one.value == other.value:
        return False
    if isinstance(one.value, Quantity) and isinstance(other.value, Quantity):
        return disagree(one.value, other.value)
    if isinstance(one.value, bool) or isinstance(other.value, bool):
        return not (one.subject and other.subject and one.subject.isdisjoint(other.subject))
    return not (_abbreviates(one, other) or _abbreviates(other, one))


def _abbreviates(short: Assertion, long: Assertion) -> bool:
    """Whether one name is a short form of another: Chen for Li Chen, Rob for Robert, NYC, k8s."""
    brief, full = short.shown.lower(), long.shown.lower()
    return (
        set(brief.split()) <= set(full.split())
        or (len(brief) > 2 and long.shown.istitle() and full.isalpha() and full.startswith(brief))
        or brief in ("".join(word[0] for word in full.split()), f"{full[0]}{len(full) - 2}{full[-1]}")
    )
