import runpy
from pathlib import Path

import pytest

from prov_memory import Memory

_WORLD = runpy.run_path(str(Path(__file__).parent.parent / "receipts" / "receipts_world.py"))


class Project(_WORLD["World"]):
    """A folder, and a handle whose root it is."""

    def __init__(self, root, store, clock):
        super().__init__(root)
        self.store, self.clock = store, clock
        self.memory = Memory(store, agent="coder", principal="alice", root=root, clock=clock)

    def see(self, *evidence, text="It is so.", source="tool", **fields):
        return self.memory.remember(text, source=source, evidence=evidence, **fields)

    def guess(self, *premises, text="So it follows."):
        return self.memory.remember(text, source="model", derived_from=premises)

    def status(self, claim):
        return self.memory.get(claim).status

    def verdict(self, claim, **options):
        """Check, and give the list that the claim is in (for `unchecked`, with the reason) and its status."""
        report = self.memory.check(**options)
        lists = {name: getattr(report, name) for name in report.counts}
        assert report.counts == {name: len(claims) for name, claims in lists.items()}
        [(name, found)] = [(name, each) for name, claims in lists.items() for each in claims if each.id == claim.id]
        assert found.status is self.status(claim)
        return found.notices[0] if name == "unchecked" else name, found.status

    def notices(self, claim):
        [found] = [each for each in self.memory.recall(limit=100) if each.id == claim.id]
        return found.notices

    def writes(self):
        return len(list(self.memory.changes()))


@pytest.fixture
def open_project(clock):
    opened = []

    def open_project(root, store=":memory:"):
        opened.append(Project(root, store, clock))
        return opened[-1]

    yield open_project
    for project in opened:
        project.memory.close()


@pytest.fixture
def project(open_project, tmp_path):
    return open_project(tmp_path / "project")


@pytest.fixture
def repo(open_project, tmp_path):
    """A repository on `main` with one commit, and a store on disk."""
    repo = open_project(tmp_path / "repo", tmp_path / "store")
    repo.git("init", "-b", "main")
    repo.write("config.yaml", "timeout: 30\n")
    repo.commit()
    return repo


@pytest.fixture
def sites():
    with _WORLD["Site"]() as one, _WORLD["Site"]() as other:
        yield one, other


@pytest.fixture
def site(sites):
    return sites[0]
