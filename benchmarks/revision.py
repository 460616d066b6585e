"""What belief revision costs, as ratios within one run.

    python benchmarks/revision.py

A retraction should cost by the claims that it affects, whatever the size of the store. A write into a conflict reads
all its rivals, so it should cost in proportion to them and no more. Stores are in memory, so the disk is left out.
Each figure is the median of several calls, in processor time.
"""

from collections.abc import Callable, Iterable
from functools import partial
from statistics import median
from time import process_time

from prov_memory import Claim, Memory

STORES = (0, 2_000, 20_000)
AFFECTED = (10, 100, 1_000)
RIVALS = (10, 100, 1_000)
REPEATS = 7
WHY = {"source": "human", "reason": "measuring"}


def milliseconds(call: Callable[[], object]) -> float:
    start = process_time()
    call()
    return (process_time() - start) * 1000


def retraction(memory: Memory, root: Claim) -> float:
    times = []
    for _ in range(REPEATS):
        times.append(milliseconds(partial(memory.retract, root, **WHY)))
        memory.revert(memory.history(root)[-1], **WHY)
    return median(times)


def chain(memory: Memory, length: int) -> Claim:
    root = link = memory.remember(f"The root of {length}.", source="human")
    for number in range(length):
        link = memory.remember(f"Link {number} of {length}.", source="model", derived_from=[link])
    return root


def facts(subjects: Iterable[int]) -> list[dict[str, object]]:
    return [
        {"text": f"Fact {n}.", "source": "human", "subject": f"s{n}", "predicate": "p", "value": n} for n in subjects
    ]


def row(name: str, times: list[float], against: list[float]) -> None:
    cells = (f"{time:.1f} ms ({time / base:.2f}x)" for time, base in zip(times, against, strict=True))
    print(f"{name:>24}" + "".join(f"{cell:>22}" for cell in cells))


def retractions() -> None:
    print(f"{'Retraction, affecting':>24}" + "".join(f"{count:>22,}" for count in AFFECTED))
    with Memory(":memory:") as memory:
        roots, filled, alone = [chain(memory, length) for length in AFFECTED], 0, []
        for size in STORES:
            memory.remember_many(facts(range(filled, size)))
            filled, times = size, [retraction(memory, root) for root in roots]
            alone = alone or times
            row(f"beside {size:,} others", times, alone)


def write_among(rivals: int, source: str) -> float:
    def rival(number: int) -> dict[str, object]:
        return {"text": f"It is {number}.", "source": source, "subject": "s", "predicate": "p", "value": number}

    with Memory(":memory:") as memory:
        memory.remember_many(map(rival, range(rivals)))
        return median(milliseconds(partial(memory.remember, **rival(rivals + n))) for n in range(REPEATS))


def conflicts() -> None:
    with Memory(":memory:") as memory:
        plain = median(milliseconds(partial(memory.remember, **fact)) for fact in facts(range(50)))
    print(f"\nA write with no rival takes {plain:.1f} ms.")
    print(f"{'A write, with rivals':>24}" + "".join(f"{count:>22,}" for count in RIVALS))
    for source in ("human", "model"):
        row(source, [write_among(count, source) for count in RIVALS], [plain] * len(RIVALS))


if __name__ == "__main__":
    retractions()
    conflicts()
