"""Any number of distinct notes with the words of real conversations, and a store filled with them."""

import json
import random
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

from locomo import questions, sessions

from prov_memory import Memory, ToolOutput

BATCH = 1_000


class Corpus:
    """Notes of 8 to 24 words from a seeded chain over LoCoMo's word pairs, and LoCoMo's questions as queries."""

    def __init__(self, file: Path, seed: int = 1) -> None:
        samples = json.loads(file.read_text("utf-8"))
        turns = [each["content"] for sample in samples for _, messages in sessions(sample) for each in messages]
        self._words = " ".join(turns).split()
        self._after = defaultdict(list)
        for word, following in pairwise([*self._words, self._words[0]]):
            self._after[word].append(following)
        self._random = random.Random(seed)
        self.queries = self._random.sample([text for sample in samples for _, text, _ in questions(sample)], 100)

    def note(self) -> str:
        """The next note."""
        words = [self._random.choice(self._words)]
        for _ in range(self._random.randint(7, 23)):
            words.append(self._random.choice(self._after[words[-1]]))
        return " ".join(words)

    def claims(self, earlier: list[str]) -> Iterator[dict[str, Any]]:
        """Of ten claims, five are a person's notes, one their triple, one a tool's with evidence, and three guesses."""
        while True:
            draw, text = self._random.random(), self.note()
            if draw < 0.5:
                yield {"text": text, "source": "human"}
            elif draw < 0.6:
                subject = f"service-{self._random.randrange(200_000)}"
                yield {"text": text, "source": "human", "subject": subject, "predicate": "port", "value": len(text)}
            elif draw < 0.7:
                yield {"text": text, "source": "tool", "evidence": ToolOutput("grep", text, id=str(draw))}
            else:
                yield {"text": text, "source": "model", "derived_from": self._random.sample(earlier, len(earlier) > 0)}

    def fill(self, memory: Memory, count: int) -> list[str]:
        """Write claims in batches, each of whose guesses rests on a claim of the batch before. Gives the last ids."""
        earlier: list[str] = []
        for start in range(0, count, BATCH):
            batch = list(islice(self.claims(earlier), min(BATCH, count - start)))
            earlier = (earlier + [claim.id for claim in memory.remember_many(batch)])[-BATCH:]
        return earlier
