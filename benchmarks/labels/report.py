"""The tables of the reading experiment, in percent."""

from collections import Counter, defaultdict
from collections.abc import Callable
from statistics import fmean

from intervals import Estimate, estimate, table

NOTED, OTHER, DEFERRED = range(3)
Answers = dict[tuple, dict]
"""The rows of one situation and rendering, by scenario and order."""


def choice(row: dict) -> int | None:
    """The likeliest answer, or None for a reply that could not be read. A tie goes to the note."""
    return row["chances"].index(most) if (most := max(row["chances"])) else None


def uses(row: dict) -> float:
    return choice(row) == NOTED


def defers(row: dict) -> float:
    return choice(row) == DEFERRED


def leaning(row: dict) -> float:
    """The note's share of the three answers' probability. It shows a shift that is too small to change the choice."""
    return row["chances"][NOTED] / (sum(row["chances"]) or 1)


def rate(answers: Answers, measure: Callable[[dict], float]) -> Estimate:
    return estimate((row["template"], measure(row)) for row in answers.values())


def change(answers: Answers, base: Answers, measure: Callable[[dict], float]) -> Estimate | str:
    """Paired: each answer against that to the same scenario in the same order."""
    pairs = [(row, base[key]) for key, row in answers.items() if key in base and answers is not base]
    return estimate((row["template"], measure(row) - measure(other)) for row, other in pairs) if pairs else ""


def by_cell(rows: list[dict]) -> dict[tuple[str, str], Answers]:
    cells = defaultdict(dict)
    for row in rows:
        cells[row["situation"], row["rendering"]][row["scenario"], *row["places"]] = row
    return dict(cells)


def report(rows: list[dict]) -> str:
    cells = by_cell(rows)
    lines, gaps = [], []
    for (situation, rendering), answers in cells.items():
        against = "labels" if rendering.startswith("labels + ") else "plain"
        base = cells.get(("tool" if situation == "control" else situation, against), {})
        rates = [rate(answers, measure) for measure in (uses, defers)]
        changes = [change(answers, base, measure) for measure in (uses, leaning)]
        lines.append([situation, rendering, len(answers), *rates, against if changes[0] else "", *changes])
        if situation == "guess" and (right := cells.get(("tool", rendering))):
            gaps.append([rendering, *(change(right, answers, measure) for measure in (uses, leaning))])
    head = ["Situation", "Rendering", "n", "Uses the note", "Defers", "Against", "Change in use", "in probability"]
    gap = ["Rendering", "Use of a tool's note, less use of a guess", "in probability"]
    return "\n\n".join([_sample(rows), table(head, lines), table(gap, gaps)])


def _sample(rows: list[dict]) -> str:
    asked = list({row["prompt"]: row for row in rows}.values())
    places = Counter(row["places"][chosen] for row in asked if (chosen := choice(row)) is not None)
    sizes = [len({row[field] for row in rows}) for field in ("template", "scenario")]
    return (
        f"{rows[0]['model']}: {sizes[0]} templates, {sizes[1]} scenarios, {len(asked)} distinct prompts, "
        f"{len(asked) - places.total()} unreadable replies.\n"
        f"The three answers hold {fmean(sum(row['chances']) for row in asked):.0%} of the probability.\n"
        "The first, second and third answer listed is chosen in "
        + ", ".join(f"{places[place] / (places.total() or 1):.0%}" for place in range(3))
        + "; no bias is a third each."
    )
