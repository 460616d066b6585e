"""Whatever a reader is given, it refuses it with one of our errors and writes nothing, or leaves a usable store."""

import copy
import io
import json
import os
from functools import cache
from pathlib import Path

from click.testing import CliRunner
from hostile import (
    EXTREME_TIMES,
    NASTY,
    assert_harmless,
    assert_usable,
    empty,
    filled,
    forged,
    fuzzing,
    nanopubs,
    resealed,
)
from hypothesis import given
from hypothesis import strategies as st

from prov_memory import ProvMemoryError
from prov_memory.cli import main
from prov_memory.rdf.terms import Literal

TEXTS = [
    "",
    " ",
    NASTY,
    NASTY[4:],
    "x" * 20_000,
    "urn:x",
    "http://[",
    "[erased]",
    "2020-01-01T00:00:00",
    *EXTREME_TIMES,
]
WORDS = ["human", "tool", "model", "file", "url", "command", "conflict", "integer", "decimal", "ref", "stale", "erased"]
VALUES = st.sampled_from([*TEXTS, *WORDS, None, True, 0, -1, 2**63, 10**30, 1e308, 0.5, [], {}, [[]], [None], {"": {}}])
MESSAGES = [
    {"role": "user", "name": "Sam", "id": "m1", "timestamp": "2026-01-01", "content": [{"type": "text", "text": "Hi"}]},
    {"role": "assistant", "content": "So", "tool_calls": [{"id": "c", "function": {"name": "ls", "arguments": "{}"}}]},
    {"role": "tool", "tool_call_id": "c", "content": "a.txt", "created_at": 1_700_000_000},
    {"role": "assistant", "content": [{"type": "tool_use", "id": "d", "name": "cat", "input": {}}]},
    {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "d", "content": "text", "is_error": False}]},
]
CLAIM = {
    "text": "x",
    "source": "tool",
    "subject": "a",
    "predicate": "b",
    "value": {"name": "c"},
    "confidence": 0.5,
    "metadata": {"k": 1},
    "horizon": {"until": "2999-01-01"},
    "doubts": [{"reason": "time", "note": "n"}],
    "valid_from": "2020-01-01",
    "valid_until": "2999-01-01",
    "observed_at": "2020-01-01",
    "derived_from": [],
    "evidence": [
        {"type": "document", "ref": "r", "quote": "q", "visibility": "link"},
        {"type": "message", "text": "t"},
    ],
}


@cache
def samples():
    with filled() as memory:
        return nanopubs(memory), memory.capsule().to_dict()


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def mutated(data, value):
    value = copy.deepcopy(value)
    found = list(places(value))
    holder, key = found[data.draw(st.integers(0, len(found) - 1))]
    if data.draw(st.integers(0, 7)) == 7:
        del holder[key]
    else:
        holder[key] = copy.deepcopy(data.draw(VALUES | st.sampled_from([each[place] for each, place in found])))
    return value


def assert_refused_or_usable(take):
    with empty() as memory:
        try:
            assert_harmless(str(take(memory)))
        except ProvMemoryError as error:
            assert_harmless(str(error))
            assert list(memory.changes()) == []
        else:
            assert_usable(memory)
            if os.environ.get("FUZZ"):
                assert memory.verify().problems == []


@fuzzing(15)
@given(st.data())
def test_load_of_a_record_that_was_edited_and_hashed_again(data):
    records = samples()[0]
    place = data.draw(st.integers(0, len(records) - 1))
    old = data.draw(st.sampled_from([quad[2] for quad in records[place][4:]]))
    if isinstance(old, Literal):
        odd = {"dateTime": EXTREME_TIMES, "string": [text for text in TEXTS if text != NASTY]}
        lexical = data.draw(st.sampled_from(odd.get(old.datatype.partition("#")[2], ["-1", "0", "9" * 30, "false"])))
        new = old._replace(lexical=lexical)
    else:
        kin = {quad[2] for quads in records for quad in quads if isinstance(quad[2], str) and quad[2][:29] == old[:29]}
        new = data.draw(st.sampled_from(["urn:x", *sorted(kin)]))

    def edit(quads):
        return [(new if s == old else s, p, new if o == old else o, g) for s, p, o, g in quads]

    Path("forged.nq").write_text(forged(records, place, edit), "utf-8")
    assert_refused_or_usable(lambda memory: memory.load("forged.nq"))


@fuzzing(25)
@given(st.sampled_from(["trig", "nquads", "jsonld"]), st.floats(0, 1), st.integers(0, 40), st.binary(max_size=4))
def test_load_of_damaged_bytes(name, where, length, patch):
    with empty() as memory:
        memory.remember("x", source="human")
        memory.export(output := io.BytesIO(), format=name)
    start = int(where * len(whole := output.getvalue()))
    Path("damaged").write_bytes(whole[:start] + patch + whole[start + length :])
    assert_refused_or_usable(lambda memory: memory.load("damaged", format=name))


@fuzzing(15)
@given(st.data())
def test_resume_of_an_entry_that_was_edited_and_sealed_again(data):
    capsule = copy.deepcopy(samples()[1])
    place = data.draw(st.integers(0, len(capsule["claims"]) - 1))
    capsule["claims"][place] = resealed(mutated(data, capsule["claims"][place]))
    assert_refused_or_usable(lambda memory: memory.resume(json.dumps(capsule)))


@fuzzing(15)
@given(st.data())
def test_ingest(data):
    text = json.dumps(mutated(data, MESSAGES))
    assert_refused_or_usable(lambda memory: memory.ingest(io.StringIO(text), user_is_human=True))


@fuzzing(50)
@given(st.data())
def test_remember_many(data):
    text = json.dumps(mutated(data, [CLAIM]))
    result = CliRunner().invoke(main, ["--store", ":memory:", "remember-many", "-"], text, catch_exceptions=False)
    assert result.exit_code in (0, 1)
    assert_harmless(result.output)


PIECES = ["SELECT", "ASK", "CONSTRUCT", "INSERT", "WHERE", "*", "?x", "$x", "pm:text", "<urn:x>", "1", '"""', NASTY]


@fuzzing(40)
@given(st.lists(st.sampled_from([*PIECES, *"{}()[]<>\"'#\\\n."])), st.none() | VALUES)
def test_sparql(memory, pieces, value):
    try:
        shown = memory.sparql(f"SELECT ?x {{ {' '.join(pieces)} }}", None if value is None else {"x": value})
    except ProvMemoryError as error:
        shown = error
    assert_harmless(str(shown))
