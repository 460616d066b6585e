"""Means with intervals that take the template, not the single answer, as what was sampled."""

import random
from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean, quantiles
from typing import NamedTuple

_DRAWS = 4000


class Estimate(NamedTuple):
    mean: float
    low: float
    high: float

    def __str__(self) -> str:
        mean, low, high = (round(100 * figure) for figure in self)
        return f"{mean} ({low} to {high})"


def estimate(values: Iterable[tuple[str, float]]) -> Estimate:
    """The mean of the clusters' means, with a 95% percentile bootstrap over clusters. For pairs, pass differences."""
    clusters = defaultdict(list)
    for cluster, value in values:
        clusters[cluster].append(value)
    means = [fmean(clusters[name]) for name in sorted(clusters)]
    draw = random.Random(0)
    cuts = quantiles((fmean(draw.choices(means, k=len(means))) for _ in range(_DRAWS)), n=40)
    return Estimate(fmean(means), cuts[0], cuts[-1])


def table(head: Iterable[object], rows: Iterable[Iterable[object]]) -> str:
    """Markdown."""
    head = list(head)
    return "\n".join("| " + " | ".join(map(str, row)) + " |" for row in (head, ["---"] * len(head), *rows))
