"""Writes a second, from 1, 2 and 8 processes, in SQLite and in PostgreSQL; and the bytes that a claim takes.

    python benchmarks/writers.py [--seconds 4] [--claims 2000]

It starts a PostgreSQL of its own on this machine, with fsync on. Each write is one `remember` of a claim with a triple.
"""

import argparse
import itertools
import multiprocessing
import os
import random
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from timing import table

from prov_memory import Memory

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
import servers

WRITERS = (1, 2, 8)
FORKS = multiprocessing.get_context("fork")


def claim(name: str) -> dict[str, Any]:
    """A sentence of twelve words, with a triple."""
    rng = random.Random(name)
    words = [f"word{int(rng.paretovariate(0.3)) % 20_000}" for _ in range(11)]
    text = " ".join([name, *words])
    return {"text": text, "source": "human", "subject": name, "predicate": "likes", "value": words[0]}


def write(place: str, scope: str, number: int, seconds: float, barrier: Any, rates: Any) -> None:
    """Write for some seconds, from when all are ready."""
    memory = Memory(place, scope=scope)
    memory.remember(**claim(f"first{number}"))
    barrier.wait()
    start = time.perf_counter()
    for count in itertools.count():
        memory.remember(**claim(f"user{number}x{count}"))
        if time.perf_counter() - start > seconds:
            rates[number] = count / seconds  # without the last, which ended too late
            return


def rate(place: str, writers: int, seconds: float, *, shared: bool) -> float:
    """The writes a second of all the writers together."""
    Memory(place).close()
    barrier, rates = FORKS.Barrier(writers), FORKS.RawArray("d", writers)
    workers = [
        FORKS.Process(target=write, args=(place, "one" if shared else f"own{n}", n, seconds, barrier, rates))
        for n in range(writers)
    ]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    if any(worker.exitcode for worker in workers):
        raise SystemExit("a writer failed")
    return float(sum(rates))


def bytes_a_claim(server: Any, claims: int) -> float:
    """What the tables and indexes grow by."""
    url = server.url()
    size = """SELECT sum(pg_total_relation_size(oid)) FROM pg_class
        WHERE relkind = 'r' AND relnamespace = CAST(%s AS regnamespace)"""
    with Memory(url) as memory, server.connect() as db:
        (before,) = db.execute(size, [url.rpartition("=")[2]]).fetchone()
        memory.remember_many(claim(f"user{n}") for n in range(claims))
        return float(db.execute(size, [url.rpartition("=")[2]]).fetchone()[0] - before) / claims


def main() -> None:
    """Print the figures."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=4)
    parser.add_argument("--claims", type=int, default=2_000)
    options = parser.parse_args()
    with Memory(":memory:") as memory:  # so that each fork has the imports and the shapes already
        memory.remember(**claim("warm"))
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f} at the start\n")
    with servers.Postgres(servers.postgres_programs(), fsync=True) as server, tempfile.TemporaryDirectory() as folder:
        kinds = {
            "SQLite, a scope each": (lambda: tempfile.mkdtemp(dir=folder), False),
            "PostgreSQL, a scope each": (server.url, False),
            "PostgreSQL, one scope": (server.url, True),
        }
        rows = [
            [name, *(f"{rate(place(), n, options.seconds, shared=shared):,.0f}" for n in WRITERS)]
            for name, (place, shared) in kinds.items()
        ]
        table(["Writes a second, by writers", *map(str, WRITERS)], rows)
        print(f"{bytes_a_claim(server, options.claims):,.0f} bytes a claim in PostgreSQL, with indexes")


if __name__ == "__main__":
    main()
