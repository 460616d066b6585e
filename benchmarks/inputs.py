"""Time and memory of `ingest`, `export`, `load` and `resume` at a usual size and at ten times that, and of a query.

    python benchmarks/inputs.py [--turns 500]

Each step runs in a process of its own, on a store on disk. Time is processor time; memory is the growth of the peak
resident size during the call.
"""

import argparse
import json
import multiprocessing
import resource
import statistics
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from prov_memory import Memory

STEPS = {"ingest": "chat.jsonl", "export": "all.trig", "load": "all.trig", "resume": "capsule.json"}
QUERY = "SELECT ?text { ?claim pm:text ?text } LIMIT 10"


def write_transcript(path: Path, turns: int) -> None:
    """Turns of about 400 characters. Every third is a tool's result."""
    with path.open("w") as file:
        for number in range(turns):
            words = " ".join(f"word{(number * 31 + place * 7) % 5_000}" for place in range(45))
            role = ("user", "assistant", "tool")[number % 3]
            print(json.dumps({"role": role, "content": f"Turn {number}: {words}."}), file=file)


def write_capsule(path: Path, claims: int) -> None:
    """A hand-over of that many directions."""
    with Memory(":memory:") as memory:
        memory.remember_many(
            {
                "text": f"Rule {number}: deploy service {number} only after review.",
                "source": "human",
                "kind": "direction",
            }
            for number in range(claims)
        )
        path.write_text(json.dumps(memory.capsule().to_dict()))


def peak_mb() -> float:
    """The most that this process has had resident."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def measure(step: str, folder: Path) -> str:
    """Run one step."""
    with Memory(":memory:") as warm:
        warm.remember("Imports are not part of the measure.", source="human")
    file = folder / STEPS[step]
    with Memory(folder / ("ingest" if step == "export" else step), root=folder) as memory:
        before, start = peak_mb(), time.process_time()
        getattr(memory, step)(file)
        seconds, grown = time.process_time() - start, peak_mb() - before
    return f"{step:8}{file.stat().st_size / 1e6:7.1f} MB file{seconds:8.2f} s{grown:7.0f} MB"


def query_ms(store: Path) -> float:
    """The median wall time of a small query, with the start of its worker."""
    with Memory(store) as memory:
        times = []
        for _ in range(31):
            start = time.perf_counter()
            memory.sparql(QUERY)
            times.append(time.perf_counter() - start)
    return statistics.median(times) * 1e3


def main() -> None:
    """Print the figures."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=500)
    usual = parser.parse_args().turns
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        for turns in (usual, usual * 10):
            with tempfile.TemporaryDirectory() as name:
                print(f"{turns:,} turns")
                write_transcript(Path(name, STEPS["ingest"]), turns)
                pool.submit(write_capsule, Path(name, STEPS["resume"]), turns).result()
                for step in STEPS:
                    print(pool.submit(measure, step, Path(name)).result(), flush=True)
                print(f"sparql  {pool.submit(query_ms, Path(name, 'ingest')).result():7.1f} ms", flush=True)


if __name__ == "__main__":
    main()
