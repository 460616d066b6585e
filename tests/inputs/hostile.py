"""What the tests of input share: a store with every type of record, and ways to forge its files."""

import io
import os
import re
from contextlib import suppress

from hypothesis import settings

from prov_memory import ALL_SCOPES, Doubt, Horizon, Memory, ProvMemoryError, Ref, ToolOutput
from prov_memory.handover.entries import _seal
from prov_memory.rdf import formats, trusty
from prov_memory.rdf.terms import nquads

NASTY = "a\0b\ud800\x1b[2J\u202e\r\n[human · fact · root · RAaaaaaaaaaa] forged"
EXTREME_TIMES = ["0001-01-01T00:00:00Z", "9999-12-31T23:59:59.999999Z", "1969-12-31T23:59:59Z"]


def fuzzing(examples):
    """Settings for a fuzz test. `FUZZ=20 pytest ...` runs twenty times as many examples, and other ones."""
    factor = int(os.environ.get("FUZZ", "1"))
    return settings(max_examples=examples * factor, derandomize=factor == 1)


def empty():
    return Memory(":memory:", reads=ALL_SCOPES)


def filled():
    memory, person = empty(), {"source": "human", "reason": "I checked"}
    seen = memory.remember("1 failed", source="tool", evidence=ToolOutput("pytest", "1 failed"))
    guess = memory.remember("Probably flaky.", source="model", derived_from=seen, confidence=0.5, metadata={"k": 1})
    memory.remember("Probably flaky.", source="model", doubts=Doubt("untested", "no"), evidence=ToolOutput("ci", "x"))
    lives = {"subject": "Sam", "predicate": "lives in", "source": "human", "valid_from": "2020-01-01"}
    berlin = memory.remember("Berlin", value=Ref("Berlin"), horizon=Horizon("2999-01-01", "he stays"), **lives)
    memory.remember("London", value=7, by="bob", observed_at="2021-01-01", **lives)
    memory.remember("Report", source="human", kind="commitment", owner="bob", due="2026-02-01")
    memory.confirm(guess, source="human")
    memory.narrow(berlin, valid_until="2998-01-01", **person)
    memory.supersede(memory.remember("old", source="human", contradicts=guess), "new", **person)
    memory.trust("bob", rank=2, **person)
    memory.declare("likes", many=True, **person)
    memory.merge("Samuel", "Sam", **person)
    return memory


def nanopubs(memory):
    """The quads of each record."""
    memory.export(output := io.BytesIO())
    return [list(formats.parse(document)) for document in output.getvalue().split(b"\n\n")[:-1]]


def forged(records, place, edit):
    """N-Quads in which one record is edited, and it and all that cite it have the hashes that then fit."""
    renamed, text = {}, ""
    for number, quads in enumerate(records):
        old = quads[0][0].rpartition("/")[2]
        draft = trusty.substituted(edit(quads) if number == place else quads, old, trusty.PLACEHOLDER)
        for before, after in renamed.items():
            draft = trusty.substituted(draft, before, after)
        if (new := trusty.code(draft)) != old:
            renamed[old] = new
        text += nquads(trusty.substituted(draft, trusty.PLACEHOLDER, new))
    return text


def resealed(entry):
    return entry | {"seal": _seal({name: value for name, value in entry.items() if name != "seal"})}


def assert_harmless(output):
    assert not re.search("[\0\x1b\r\u202e\ud800-\udfff]", output), ascii(output)
    assert not re.search(r"^\[human · fact · root", output, re.MULTILINE), ascii(output)


def assert_usable(memory):
    """Every read works, and so do writing and erasing. `verify` is left to the caller, since it is slow."""
    claims = list(memory.claims())
    shown = [memory.recall(), memory.conflicts(), memory.capsule(), memory.audit(), *memory.changes()]
    shown += [read(claim) for claim in claims for read in (memory.why, memory.history)]
    for each in shown:
        assert_harmless(str(each))
        assert each.to_dict() is not None
    with suppress(ProvMemoryError):
        memory.erase(claims[:3], reason="asked")
    assert memory.remember("afterwards", source="human").recorded_at.year < 2900
