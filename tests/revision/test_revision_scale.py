"""Long chains, wide conflicts and racing writers."""

import subprocess
import sys

import pytest
from revision_words import HUMAN, rule_for, say, values

from prov_memory import Memory
from prov_memory.memory import session_of
from prov_memory.rdf import shacl
from prov_memory.writing.remember import prepare, write

WRITER = """
import sys
from prov_memory import Memory

with Memory(sys.argv[1], principal=sys.argv[2]) as memory:
    memory.remember("Ready.", source="human")
    print(flush=True)
    for line in sys.stdin:
        memory.remember(f"{sys.argv[2]} {line}", source="human", subject=line, predicate="owner", value=sys.argv[2])
        print(flush=True)
"""


@pytest.mark.any_ledger
def test_a_chain_of_ten_thousand_links_retracts(memory, monkeypatch):
    root, session = memory.remember("Root.", source="human"), session_of(memory)

    def chain(writer):
        link = root.iri
        for number in range(10_000):
            fields = {"text": f"Link {number}.", "source": "model", "derived_from": [link]}
            link = write(writer, prepare(session, fields)).iri
        return link

    with monkeypatch.context() as patch:  # in one change and unvalidated, so that the chain is built sooner
        patch.setattr(shacl, "violations_in", lambda turtle: [])
        link = session.write(chain)
    affected = memory.retract(root, **HUMAN).affected
    assert (len(affected), {claim.status for claim in affected}) == (10_000, {"unsupported"})
    lineage = memory.why(link)
    assert (len(lineage.claims), lineage.claims[-1].id) == (10_000, root.id)
    assert len(str(lineage).splitlines()) == 10_001


@pytest.mark.any_ledger
def test_a_thousand_rival_values_make_one_conflict(memory, tmp_path):
    rival = {"source": "human", "subject": "Sam", "predicate": "city"}
    memory.remember_many({"text": f"City {number}.", "value": number, **rival} for number in range(999))
    last = say(memory, "human", 999)
    (conflict,) = memory.conflicts()
    assert len(conflict.claims) == 1000 and "997 others" in conflict.question
    assert memory.export(tmp_path / "all.nq") < 1020
    assert len(rule_for(memory, last).affected) == 999
    assert values(memory) == [999]


def test_racing_writers_miss_no_conflict(tmp_path):
    store, names, pipes = (
        tmp_path / "store",
        ("ann", "bob", "cy"),
        {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE},
    )
    Memory(store).close()
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, store, name], bufsize=0, **pipes) for name in names]
    try:
        for number in range(25):
            assert all(writer.stdout.readline() for writer in writers)  # all are waiting, so they start together
            for writer in writers:
                writer.stdin.write(b"thing %d\n" % number)
    finally:
        for writer in writers:
            writer.communicate(timeout=60)
    assert [writer.returncode for writer in writers] == [0, 0, 0]
    with Memory(store) as memory:
        assert [sorted(claim.by for claim in each.claims) for each in memory.conflicts()] == [list(names)] * 25
