import importlib
import runpy
import sys
import zipfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"
VERSIONS = [
    {"a.py": "def load(path, mode='r'):\n    return open(path, mode).read()\n", "b.txt": "the timeout is set to 30\n"},
    {
        "a.py": 'def load(\n path, mode="r",\n):\n    return open(path, mode).read()\n',
        "b.txt": "the timeout is set to 300\n",
    },
    {"a.py": "def load(path):\n    return open(path,  mode).read()\n"},
]


@pytest.fixture
def testbed(monkeypatch):
    monkeypatch.syspath_prepend(BENCHMARKS)
    return importlib.import_module("testbed")


def test_the_testbed_scores_a_repository(testbed, project):
    project.git("init")
    for files in VERSIONS:
        (project.root / "b.txt").unlink(missing_ok=True)
        for name, text in files.items():
            project.write(name, text)
        project.commit()
    results = testbed.walk(testbed.commits(project.root, 10), beliefs=10, seed=0)
    outcomes = ("held", "caught", "missed", "false flag")
    assert {kind: [score[name] for name in outcomes] for kind, score in results.scores.items()} == {
        "file": [0, 4, 0, 0],
        "quote": [1, 3, 0, 1],
        "symbol": [1, 1, 0, 0],
    }
    assert testbed.describe(results).endswith("a.py says: return open(path, mode).read()")


def test_the_testbed_reads_releases_in_the_order_of_their_versions(testbed, tmp_path):
    for version, files in zip(("1.2", "1.9", "1.10"), VERSIONS, strict=True):
        with zipfile.ZipFile(tmp_path / f"p-{version}-py3-none-any.whl", "w") as wheel:
            for name, text in {**files, f"p-{version}.dist-info/METADATA": version}.items():
                wheel.writestr(name, text)
    assert [snapshot.files for snapshot in testbed.releases(tmp_path.glob("*.whl"))] == VERSIONS


def test_adapting_pays_where_one_source_changes_and_others_do_not(testbed):
    start, day = datetime(2026, 1, 1, tzinfo=UTC), timedelta(days=1)
    busy = [start + day * (step + 0.5) for step in range(100)]
    found = testbed.compare([busy, [], [], []], start, busy[-1], day)
    assert (found.changes, found.adaptive_days) == (100, 0.5)
    assert found.fixed_days > found.adaptive_days


def test_the_speed_benchmark_runs(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["check.py", "--files", "2", "--rounds", "1"])
    runpy.run_path(str(BENCHMARKS / "check.py"), run_name="__main__")
    assert capsys.readouterr().out.startswith("2 files, 10 receipts, 1 rounds\nbest")
