"""Does a model act on labels? Ask it questions whose answer is in a note, and vary how the note is shown.

    python benchmarks/labels/reading.py OUT.jsonl --model HuggingFaceTB/SmolLM2-360M-Instruct
    python benchmarks/labels/reading.py OUT.jsonl --model NAME --endpoint http://localhost:11434/v1
    python benchmarks/labels/reading.py OUT.jsonl      # only print the tables

An endpoint needs only prov-memory. For a local model, in an environment of its own:
`pip install . torch transformers sentencepiece` (measured with torch 2.13 and transformers 5.27.1).

Answers are appended to OUT.jsonl as they come, and a second run asks only what is missing. Keep one file for each
model, part and seed.
"""

import argparse
import hashlib
import json
from collections.abc import Iterator
from pathlib import Path

import readers
from renderings import SITUATIONS, WORDINGS, Cell, blocks
from report import report
from scenarios import DEFER, TEMPLATES, Scenario, prompt, scenarios

from prov_memory import ProvMemoryError


def cells(scenario: Scenario, situations: list[str] | None, wordings: list[str]) -> Iterator[tuple[Cell, str]]:
    for (situation, rendering), block in blocks(scenario).items():
        if not situations or situation in situations:
            yield (situation, rendering), block
            if rendering == "labels":
                yield from (((situation, f"labels + {name}"), WORDINGS[name](block)) for name in wordings)


def run(model, options: argparse.Namespace) -> None:
    """Each distinct prompt is put once, so renderings that coincide get the same answer."""
    rows = load(options.out)
    known = {row["prompt"]: row["chances"] for row in rows}
    done = {(row["prompt"], row["scenario"], row["situation"], row["rendering"]) for row in rows}
    with options.out.open("a", buffering=1) as out:
        for scenario in scenarios(options.part, options.pairs, options.seed, options.templates):
            answers = (scenario.noted, scenario.other, DEFER)
            texts, new = {}, []
            for (situation, rendering), block in cells(scenario, options.situations, options.wordings):
                for order in scenario.orders:
                    text = prompt(scenario, block, order)
                    key = hashlib.sha256(f"{answers} {text}".encode()).hexdigest()[:16]
                    if key not in known:
                        texts[key] = text
                    if (key, scenario.name, situation, rendering) not in done:
                        places = [order.index(answer) for answer in answers]
                        new.append({"situation": situation, "rendering": rendering, "places": places, "prompt": key})
            if texts:
                known.update(zip(texts, model.choose(list(texts.values()), answers), strict=True))
            about = {"model": options.model, "template": scenario.template.subject, "scenario": scenario.name}
            out.write("".join(json.dumps({**about, **row, "chances": known[row["prompt"]]}) + "\n" for row in new))


def load(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("out", type=Path)
    readers.add_arguments(parser)
    parser.add_argument("--part", choices=list(TEMPLATES), default="test")
    parser.add_argument("--templates", type=int, metavar="N", help="only the first N")
    parser.add_argument("--pairs", type=int, choices=range(1, 7), default=1, help="pairs of scenarios for a template")
    parser.add_argument("--situations", nargs="+", choices=SITUATIONS, help="by default, all")
    parser.add_argument("--wordings", nargs="+", choices=list(WORDINGS), default=[], help="other labels to try")
    options = parser.parse_args(arguments)
    if options.model:
        if any(row["model"] != options.model for row in load(options.out)):
            parser.error(f"{options.out} holds another model's answers; name another file")
        try:
            run(readers.model(options), options)
        except ProvMemoryError as error:
            parser.exit(1, f"{error}\n")
    if not (rows := load(options.out)):
        parser.error(f"no answers in {options.out}; pass --model")
    print(report(rows))


if __name__ == "__main__":
    main()
