"""Time `Memory.check()` on unchanged files beside `sha256sum` on the same files.

    python benchmarks/check.py [--files 1000] [--rounds 15]

Each file has 20 KB and five receipts: the whole file, two quotes, a range of lines and a symbol. The two programs take
turns, on a warm page cache. Each check is the first call on a newly opened store, and includes `str()` of its report.
"""

import argparse
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from prov_memory import File, Memory, Symbol

FILE_BYTES = 20_000


def populate(root: Path, files: int) -> Iterator[dict[str, Any]]:
    """Write the files, and give the claims about them."""
    for number in range(files):
        name = f"package_{number % 20}/module_{number}.py"
        functions = (f"def step_{step}(value):\n    return value + {number * step}\n\n\n" for step in range(400))
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text("".join(functions).ljust(FILE_BYTES, "#"))
        receipts = [
            File(name),
            File(name, quote="def step_7(value):"),
            File(name, quote="def step_390(value):"),
            File(name, lines=(401, 402)),
            Symbol(name, "step_200"),
        ]
        for index, receipt in enumerate(receipts):
            yield {"text": f"Observation {index} about {name}.", "source": "tool", "evidence": [receipt]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--files", type=int, default=1_000)
    parser.add_argument("--rounds", type=int, default=15)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        with Memory(root / ".prov-memory", root=root) as memory:
            receipts = len(memory.remember_many(list(populate(root, options.files))))
        names = sorted(str(path.relative_to(root)) for path in root.glob("package_*/*.py"))
        checks, sums = [], []
        for _ in range(options.rounds):
            start = time.perf_counter()
            subprocess.run(["sha256sum", *names], cwd=root, check=True, stdout=subprocess.DEVNULL)
            sums.append(time.perf_counter() - start)
            with Memory(root / ".prov-memory", root=root) as memory:
                start = time.perf_counter()
                said = str(memory.check())
                checks.append(time.perf_counter() - start)
            if said != f"{receipts:,} hold, 0 stale, 0 lost":
                raise SystemExit(f"the check should have found no change, and said: {said}")
    print(f"{len(names):,} files, {receipts:,} receipts, {options.rounds} rounds")
    for name, pick in (("best", min), ("median", statistics.median)):
        check, plain = pick(checks), pick(sums)
        print(f"{name:<8}check {check * 1000:.0f} ms, sha256sum {plain * 1000:.0f} ms, ratio {check / plain:.2f}")


if __name__ == "__main__":
    main()
