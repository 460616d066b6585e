"""Hold beliefs about a project, walk its history, and score `check()` against truth that is derived without it.

    python benchmarks/testbed.py REPOSITORY [--commits 50]
    python benchmarks/testbed.py RELEASES/*.whl

At each version the files are replaced and one check is made. Beliefs that were flagged or are false are then retracted,
and new ones are drawn at random, as an agent would read again. Nothing in the project is imported or run.
"""

import argparse
import random
import shutil
import statistics
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from testbed_history import Snapshot, commits, releases
from testbed_schedule import compare
from testbed_truth import Belief, candidates

from prov_memory import CheckReport, File, Memory, Symbol

KINDS = ("file", "quote", "symbol")


@dataclass
class Results:
    """What one walk found."""

    versions: list[tuple[str, datetime]] = field(default_factory=list)
    scores: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    """By kind: beliefs that were recorded, and the outcome of each belief at each check."""
    sizes: Counter[str] = field(default_factory=Counter)
    seconds: list[float] = field(default_factory=list)
    changes: dict[str, list[datetime]] = field(default_factory=dict)
    """When each file of the first version changed."""
    errors: list[str] = field(default_factory=list)


class Walk:
    """A store that follows a history."""

    def __init__(self, memory: Memory, beliefs: int, seed: int) -> None:
        self._memory, self._most, self._random = memory, beliefs, random.Random(seed)
        self._held: dict[str, Belief] = {}
        self._files: dict[str, str] = {}
        self.results = Results()

    def step(self, snapshot: Snapshot) -> None:
        """Move to the next version."""
        results, files = self.results, snapshot.files
        changed = {path for path in self._files | files if self._files.get(path) != files.get(path)}
        self._check_out(files)
        if results.versions:
            at = max(snapshot.at, results.versions[-1][1])
            for path in changed & results.changes.keys():
                results.changes[path].append(at)
            start = time.perf_counter()
            report = self._memory.check()
            results.seconds.append(time.perf_counter() - start)
            self._measure(report, files, changed)
            self._score(report, snapshot)
        else:
            at, results.changes = snapshot.at, {path: [] for path in files}
        results.versions.append((snapshot.name, at))
        self._files = files
        self._read(files)

    def _check_out(self, files: dict[str, str]) -> None:
        root = self._memory.root
        shutil.rmtree(root)
        root.mkdir()
        for path, text in files.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(text.encode())

    def _measure(self, report: CheckReport, files: dict[str, str], changed: set[str]) -> None:
        cited = {belief.path for belief in self._held.values()} & files.keys()
        self.results.sizes.update(
            {
                "the diff": len(str(report)),
                "every stale or lost claim in full": sum(len(str(claim)) + 1 for claim in report.stale + report.lost),
                "the cited files that changed": sum(len(files[path]) for path in cited & changed),
                "all cited files": sum(len(files[path]) for path in cited),
            }
        )

    def _score(self, report: CheckReport, snapshot: Snapshot) -> None:
        flagged = {claim.id for claim in report.stale + report.lost}
        for claim, belief in list(self._held.items()):
            true, score = belief.is_true(snapshot.files), self.results.scores[belief.kind]
            outcome = ("false flag" if true else "caught") if claim in flagged else ("held" if true else "missed")
            score[outcome] += 1
            if outcome in ("false flag", "missed"):
                self.results.errors.append(f"{outcome} at {snapshot.name}: {_text(belief)}")
            if outcome == "held" and belief.kind == "quote" and belief.is_whole_line(self._files):
                score["grown"] += not belief.is_whole_line(snapshot.files)
            if outcome != "held":
                self._memory.retract(claim, source="human", reason="scored")
                del self._held[claim]

    def _read(self, files: dict[str, str]) -> None:
        """Bring each kind of belief back up to its number."""
        held, possible, drawn = set(self._held.values()), candidates(files), []
        for kind in KINDS:
            free = [belief for belief in possible if belief.kind == kind and belief not in held]
            room = self._most - sum(belief.kind == kind for belief in held)
            drawn += self._random.sample(free, min(room, len(free)))
        drawn = [belief for belief in drawn if belief.kind != "symbol" or _compiles(files[belief.path])]
        for claim, belief in zip(self._memory.remember_many(map(_claim, drawn)), drawn, strict=True):
            self._held[claim.id] = belief
            self.results.scores[belief.kind]["recorded"] += 1


def _compiles(source: str) -> bool:
    """A symbol cannot be cited in a file that this Python does not parse."""
    try:
        return bool(compile(source.encode(), "<testbed>", "exec", dont_inherit=True))
    except (SyntaxError, ValueError):
        return False


def _text(belief: Belief) -> str:
    said = {"file": "is as it was read", "quote": f"says: {belief.content}", "symbol": f"defines {belief.name}"}
    return f"{belief.path} {said[belief.kind]}"


def _claim(belief: Belief) -> dict[str, Any]:
    quote = belief.content if belief.kind == "quote" else None
    evidence = Symbol(belief.path, belief.name) if belief.kind == "symbol" else File(belief.path, quote=quote)
    return {"text": _text(belief), "source": "tool", "evidence": [evidence]}


def walk(history: Iterable[Snapshot], *, beliefs: int, seed: int) -> Results:
    """Follow a history in a temporary folder, with a store on disk."""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, "project")
        root.mkdir()
        with Memory(Path(folder, "store"), root=root) as memory:
            walker = Walk(memory, beliefs, seed)
            for snapshot in history:
                walker.step(snapshot)
    return walker.results


def describe(results: Results) -> str:
    """The results as a page of text."""
    (first, start), (last, end) = results.versions[0], results.versions[-1]
    columns = ("recorded", "held", "caught", "missed", "false flag")
    lines = [
        f"{len(results.versions)} versions, {first} ({start:%Y-%m-%d}) to {last} ({end:%Y-%m-%d})",
        f"{'':8}" + "".join(f"{name:>12}" for name in (*columns, "of flags", "of true")),
    ]
    for kind in KINDS:
        score = results.scores[kind]
        shares = (score["false flag"] / max(score["false flag"] + score[rest], 1) for rest in ("caught", "held"))
        cells = [f"{score[name]:>12,}" for name in columns] + [f"{share:>12.1%}" for share in shares]
        lines.append(f"{kind:8}" + "".join(cells))
    lines += [
        f"Quotes that held as part of a line that had grown: {results.scores['quote']['grown']}",
        f"A check and its writes: median {statistics.median(results.seconds):.2f} s, most {max(results.seconds):.2f} s",
        "Characters to read, over all checks:",
        *(f"  {name}: {size:,}" for name, size in results.sizes.items()),
        "Each file of the first version as a costly source; mean days until a change is found:",
    ]
    for name, every in (("day", timedelta(days=1)), ("hour", timedelta(hours=1))):
        found = compare(list(results.changes.values()), start, end, every)
        lines.append(
            f"  a start-up each {name}: adaptive {found.adaptive_days:.2f}, fixed {found.fixed_days:.2f} "
            f"({found.checks:,} checks each, {found.changes:,} changes)"
        )
    return "\n".join(lines + results.errors)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("history", nargs="+", type=Path, help="a git repository, or release archives")
    parser.add_argument("--commits", type=int, default=50, help="how many of a repository's last commits to walk")
    parser.add_argument("--beliefs", type=int, default=500, help="how many of each kind to hold at once")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    first = options.history[0]
    history = commits(first, options.commits) if first.is_dir() else releases(options.history)
    results = walk(history, beliefs=options.beliefs, seed=options.seed)
    if len(results.versions) < 2:
        parser.error("the history needs at least two versions")
    print(describe(results))


if __name__ == "__main__":
    main()
