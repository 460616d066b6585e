import gc
import os
import random
import secrets
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
import servers
from hypothesis import HealthCheck, settings

from prov_memory import Memory

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

REPO = Path(__file__).resolve().parent.parent

CONTRACT = os.environ.get("CONTRACT_TESTS", "store/* revision/* handover/test_[cs]* checks/test_check_local.py").split()
"""The tests that run on each kind of ledger, unless marked `any_ledger`. `CONTRACT_TESTS='*'` runs all tests so."""


@pytest.fixture(autouse=True)
def isolated(tmp_path, tmp_path_factory, monkeypatch):
    """Run each test in an empty folder, with a home and an environment of its own."""
    home = Path(tempfile.mkdtemp(prefix="home", dir=tmp_path_factory.getbasetemp()))  # `mktemp` lists all the others
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / ".config"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(home / ".cache"))
    for name in [name for name in os.environ if name.startswith(("PROV_MEMORY_", "GIT_"))]:
        monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)


IDS = random.Random()
os.register_at_fork(after_in_child=IDS.seed)  # or a child would mint the same ids as its parent


@pytest.fixture(autouse=True)
def seeded_ids(request, monkeypatch):
    """Draw nonces from the test's name, so that with the `clock` fixture a failure repeats with the same ids."""
    IDS.seed(request.node.nodeid)
    monkeypatch.setattr(secrets, "token_bytes", IDS.randbytes)


@pytest.fixture
def shared():
    """The folder of outside test data beside the checkout."""
    data = REPO.parent / "shared" / "data"
    if not data.is_dir():
        pytest.skip("needs the outside data in ../shared/data")
    return data


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """In CI everything is installed, so a skip is a failure."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
    return report


class Clock:
    """A clock that moves a second at each look, and further when told to."""

    def __init__(self):
        self.now = datetime(2026, 1, 1, tzinfo=UTC)

    def __call__(self):
        self.now += timedelta(seconds=1)
        return self.now

    def advance(self, **period):
        self.now += timedelta(**period)

    def ahead(self, **period):
        return self.now + timedelta(**period)


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture(scope="session")
def postgres():
    """A PostgreSQL server of this test process's own."""
    pytest.importorskip("psycopg_pool", reason="needs the postgres extra")
    if not (programs := servers.postgres_programs()):
        pytest.skip("needs PostgreSQL's initdb and postgres")
    with servers.Postgres(programs) as server:
        yield server


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One worker more than there are cores, since tests spend part of their time waiting for a server or the disk."""
    return (os.cpu_count() or 1) + 1


def pytest_collection_finish():
    """Spare the garbage collector from going through all that the test modules have imported, again and again."""
    gc.freeze()
    gc.set_threshold(20_000)


def pytest_generate_tests(metafunc):
    path = metafunc.definition.path.relative_to(REPO / "tests")
    spared = metafunc.definition.get_closest_marker("any_ledger") and "CONTRACT_TESTS" not in os.environ
    if any(map(path.match, CONTRACT)) and not spared and "ledger" in metafunc.fixturenames:
        metafunc.parametrize("ledger", ["sqlite", "postgres"], indirect=True)


@pytest.fixture
def ledger(request):
    """Gives the place of a new store: in memory, or for the contract suite also in PostgreSQL."""
    return (
        request.getfixturevalue("postgres").url if getattr(request, "param", "") == "postgres" else lambda: ":memory:"
    )


@pytest.fixture
def usual_ledger(ledger):
    """The same for a store with no `base=`, which can be one that another test has used."""
    if isinstance(server := getattr(ledger, "__self__", None), servers.Postgres):
        with server.lent() as take:
            yield take
    else:
        yield ledger


@pytest.fixture
def memory(tmp_path, clock, usual_ledger):
    """An empty store, whose project root is the test's folder."""
    with Memory(usual_ledger(), agent="coder", principal="alice", root=tmp_path, clock=clock) as opened:
        yield opened


@pytest.fixture
def on_disk(tmp_path, clock):
    """An empty store in `.prov-memory` in the test's folder."""
    with Memory(tmp_path / ".prov-memory", agent="coder", principal="alice", root=tmp_path, clock=clock) as opened:
        yield opened
