import pytest
from fault_tools import notes

from prov_memory import Memory


@pytest.fixture
def store(tmp_path):
    """A closed store with the claims "note 0" to "note 2", and a graph that is up to date."""
    with Memory(tmp_path / "store") as memory:
        memory.remember_many(notes("note", 3))
    return memory.path
