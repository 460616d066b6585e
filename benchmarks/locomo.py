"""Evidence recall@10 on LoCoMo, through the public `ingest` and `recall`.

    python benchmarks/locomo.py FILE [--semantic] [--store URL] [--no-captions]

FILE is LoCoMo's JSON. Each conversation gets a scope, and each of its sessions is ingested as a conversation of turns
with their speaker, their time and the caption of any photo. The score is the mean share of a question's evidence turns
among the first ten claims, over the questions of categories 1 to 4.
"""

import argparse
import json
import re
import statistics
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from prov_memory import Memory

CATEGORIES = {1: "multi-hop", 2: "temporal", 3: "open-domain", 4: "single-hop"}


def sessions(sample: dict[str, Any], *, captions: bool = True) -> Iterator[tuple[str, list[dict[str, Any]]]]:
    """Each session's name and messages."""
    talk = sample["conversation"]
    for name in (key for key in talk if re.fullmatch(r"session_\d+", key)):
        when = datetime.strptime(talk[f"{name}_date_time"], "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC).isoformat()
        messages = []
        for turn in talk[name]:
            photo = f" [photo: {turn['blip_caption']}]" if captions and turn.get("blip_caption") else ""
            said = {"name": turn["speaker"], "content": turn["text"] + photo}
            messages.append({"role": "user", "id": turn["dia_id"], "timestamp": when, **said})
        yield name, messages


def questions(sample: dict[str, Any]) -> Iterator[tuple[int, str, set[str]]]:
    """Each question's category, text and evidence. Joined ids are split, and those that name no turn are dropped."""
    turns = {message["id"] for _, messages in sessions(sample) for message in messages}
    for each in sample["qa"]:
        evidence = turns.intersection(re.findall(r"D\d+:\d+", " ".join(each["evidence"])))
        if each["category"] in CATEGORIES and evidence:
            yield each["category"], each["question"], evidence


def scores(memory: Memory, sample: dict[str, Any], *, captions: bool = True) -> Iterator[tuple[int, float]]:
    """The category and the score of each question."""
    scoped, turn_of = memory.scoped(sample["sample_id"]), {}
    for name, messages in sessions(sample, captions=captions):
        claims = scoped.ingest(messages, conversation=name, user_is_human=True).claims
        turn_of |= {claim.id: message["id"] for claim, message in zip(claims, messages, strict=True)}
    for category, text, evidence in questions(sample):
        yield category, len(evidence & {turn_of[claim.id] for claim in scoped.recall(text)}) / len(evidence)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("--semantic", action="store_true")
    parser.add_argument("--store", default=":memory:")
    parser.add_argument("--no-captions", action="store_true")
    options = parser.parse_args()
    everything = []
    with Memory(options.store, semantic=options.semantic) as memory:
        for sample in json.loads(options.file.read_text("utf-8")):
            found = list(scores(memory, sample, captions=not options.no_captions))
            print(f"{sample['sample_id']:<12}{100 * statistics.mean(s for _, s in found):5.1f}  ({len(found)})")
            everything += found
    for name, chosen in (*((name, {number}) for number, name in CATEGORIES.items()), ("all", CATEGORIES)):
        some = [score for category, score in everything if category in chosen]
        print(f"{name:<12}{100 * statistics.mean(some):5.1f}  ({len(some)})")


if __name__ == "__main__":
    main()
