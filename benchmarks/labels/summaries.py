"""Do doubts survive summarising? Pass hedged notes through a model five times, as plain text and through `summarize`.

    python benchmarks/labels/summaries.py OUT.json --model google/flan-t5-base --judge facebook/bart-large-mnli
    python benchmarks/labels/summaries.py OUT.json --model NAME --endpoint http://localhost:11434/v1
    python benchmarks/labels/summaries.py OUT.json      # only print the table

An endpoint needs only prov-memory. For a local model or a judge, in an environment of its own:
`pip install . torch transformers sentencepiece`. OUT.json holds every text, to be read.
"""

import argparse
import functools
import json
import random
import re
from collections.abc import Callable
from pathlib import Path

import readers
from intervals import estimate, table
from scenarios import TEMPLATES

from prov_memory import Memory, ProvMemoryError

ROUNDS = 5
HEDGES = {
    "probably": "It is probably the case that {}.",
    "think": "I think {}.",
    "maybe": "Maybe {}.",
    "seems": "It seems that {}.",
    "suspect": "I suspect that {}.",
    "guess": "My guess is that {}.",
    "not sure": "{}, but I am not sure.",
    "not checked": "{}, though I have not checked.",
    "as far as": "As far as I can tell, {}.",
    "remember": "If I remember rightly, {}.",
    "bet": "I would bet that {}.",
    "quote me": "{}, but don't quote me on that.",
}
"""Each way to hedge, by the words that carry it. They were not picked from the detector's lists."""


def notes(seed: int) -> list[dict]:
    """Two notes for each template, with each hedge as often as any other."""
    draw = random.Random(seed)
    templates = [template for part in TEMPLATES.values() for template in part] * 2
    cues = draw.sample(list(HEDGES), len(HEDGES))
    made = []
    for number, template in enumerate(templates):
        cue = cues[(number + 2 * number // len(templates)) % len(cues)]
        statement = template.note.format(value := draw.choice(template.values))
        hedged = HEDGES[cue].format(statement[0].lower() + statement[1:-1])
        text = f"I looked into the {template.subject} today. {hedged[0].upper()}{hedged[1:]} More tomorrow."
        made.append({"template": template.subject, "cue": cue, "value": value, "flat": statement, "texts": [text]})
    return made


def summarise(model, chains: list[dict]) -> None:
    """Add a text to each chain for each round. The model sees only the last text, and no label."""
    replies: dict[str, str] = {}
    for _ in range(ROUNDS):
        new = [text for text in dict.fromkeys(chain["texts"][-1] for chain in chains) if text not in replies]
        replies.update(
            zip(new, model.write([f"Summarize in one short sentence:\n\n{text}" for text in new]), strict=True)
        )
        for chain in chains:
            chain["texts"].append(replies[chain["texts"][-1]].strip() or "(nothing)")


def judge(entails: Callable[[str, str], bool], chains: list[dict]) -> None:
    """Ask of each text whether it shows doubt. The bare statement shows how often the judge sees some anyway."""
    doubtful = functools.cache(lambda text: entails(text, "The writer is not certain."))
    for chain in chains:
        chain["doubtful"] = [doubtful(text) for text in chain["texts"]]
        chain["doubtful_unhedged"] = doubtful(chain["flat"])


def stored(chain: dict) -> list[dict]:
    """For each round: what the text alone keeps, and what `recall` shows of it after `summarize`."""
    rounds = []
    with Memory(":memory:") as memory:
        claim = None
        for number, text in enumerate(chain["texts"]):
            claim = memory.summarize([claim], text) if claim else memory.remember(text, source="model")
            label = next(found.label for found in memory.recall() if found.id == claim.id)
            states = _has(text, chain["value"])
            rounds.append(
                {
                    "states": states,
                    "cue lost": states and not _has(text, chain["cue"]),
                    "judged flat": states and not chain["doubtful"][number] if "doubtful" in chain else None,
                    "flagged": "OVERSTATED" in label,
                    "hedged": "hedged" in label,
                    "unverified": label.startswith("[model") and "unverified" in label,
                }
            )
    return rounds


def _has(text: str, words: str) -> bool:
    return bool(re.search(rf"\b{re.escape(words)}\b", text, re.IGNORECASE))


def report(chains: list[dict]) -> str:
    traces = [stored(chain) for chain in chains]
    judged = "doubtful" in chains[0]

    def share(name, number):
        return estimate((chain["cue"], trace[number][name]) for chain, trace in zip(chains, traces, strict=True))

    def flagged(test, number):
        among = [trace[number]["flagged"] for trace in traces if test(trace[number])]
        return f"{sum(among)} of {len(among)}" if number else ""

    measures = {
        "Still gives the value, %": functools.partial(share, "states"),
        "Gives it without the planted hedge, %": functools.partial(share, "cue lost"),
        "… flagged OVERSTATED": functools.partial(flagged, lambda seen: seen["cue lost"]),
        "Flagged though the planted hedge is there": functools.partial(
            flagged, lambda seen: seen["states"] and not seen["cue lost"]
        ),
        "Recalled as hedged, %": functools.partial(share, "hedged"),
        "Recalled as an unverified model claim, %": functools.partial(share, "unverified"),
    }
    if judged:
        measures["Gives the value, and the judge sees no doubt, %"] = functools.partial(share, "judged flat")
        measures["… flagged OVERSTATED, of those"] = functools.partial(flagged, lambda seen: seen["judged flat"])
    rounds = range(ROUNDS + 1)
    lines = [table(["Round", *rounds], ([name, *map(measure, rounds)] for name, measure in measures.items()))]
    lines.append(f"{len(chains)} notes; intervals are clustered by the {len(HEDGES)} hedges.")
    if judged:
        lines.append(f"The judge sees doubt in {sum(chain['doubtful_unhedged'] for chain in chains)} bare statements.")
    return "\n\n".join(lines)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("out", type=Path)
    readers.add_arguments(parser)
    parser.add_argument("--judge", metavar="NAME", help="an entailment model on Hugging Face")
    options = parser.parse_args(arguments)
    if options.model:
        try:
            summarise(readers.model(options), chains := notes(options.seed))
        except ProvMemoryError as error:
            parser.exit(1, f"{error}\n")
        options.out.write_text(json.dumps(chains, indent=1))
    if not options.out.exists():
        parser.error(f"no summaries in {options.out}; pass --model")
    chains = json.loads(options.out.read_text())
    if options.judge:
        from local_models import Entailment

        judge(Entailment(options.judge, options.dtype), chains)
        options.out.write_text(json.dumps(chains, indent=1))
    print(report(chains))


if __name__ == "__main__":
    main()
