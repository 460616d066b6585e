import io
import random
import subprocess
import sys

import pytest
import rdflib
from hypothesis import given, settings
from hypothesis import strategies as st

from prov_memory import ALL_SCOPES, Doubt, InvalidInputError, Memory, Ref, ToolOutput
from prov_memory.rdf import formats, resources, trusty
from prov_memory.rdf.terms import literal, nquads

PM = "https://w3id.org/prov-memory#"
OUTSIDE_VERIFIERS = """
import sys
from pathlib import Path
import nanopub, nanopub_sign

for path in map(Path, sys.argv[1:]):
    assert nanopub.Nanopub(rdf=path).has_valid_trusty, path
    nanopub_sign.Nanopub(path.read_text()).check()
    print("verified", path.name)
"""


def restored(path, clock):
    memory = Memory(":memory:", reads=ALL_SCOPES, clock=clock)
    memory.load(path)
    return memory


def exported(memory, **options):
    output = io.BytesIO()
    memory.export(output, **options)
    return output.getvalue()


def reminted(trig, edit):
    """The first nanopublication of an export, edited and given the hash that then fits it."""
    quads = list(formats.parse(trig))
    old = quads[0][0].rpartition("/")[2]
    draft = trusty.substituted(edit(quads), old, trusty.PLACEHOLDER)
    return nquads(trusty.substituted(draft, trusty.PLACEHOLDER, trusty.code(draft)))


@pytest.mark.parametrize("state", [False, True])
@pytest.mark.parametrize("name", ["out.trig", "out.nq", "OUT.JSONLD"])
def test_export_then_load_gives_the_same_store(full, clock, name, state):
    count = full.export(name, state=state)
    with restored(name, clock) as copy:
        assert list(copy.claims()) == list(full.claims())
        assert list(copy.changes()) == list(full.changes())
        assert exported(copy) == exported(full)
        assert (verified := copy.verify()).ok and verified.records == count
        assert copy.load(name).known == count


def test_the_order_of_an_export_does_not_matter(full, clock, tmp_path):
    lines = exported(full, format="nquads").splitlines(keepends=True)
    random.Random(1).shuffle(lines)
    (tmp_path / "shuffled.nq").write_bytes(b"".join(lines))
    with restored("shuffled.nq", clock) as copy:
        assert exported(copy) == exported(full)


words = st.text(min_size=1).filter(str.strip)
scalars = st.text() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.booleans()


@settings(max_examples=40)
@given(
    words, words, scalars | st.dates() | st.datetimes() | words.map(Ref), st.dictionaries(words, scalars | st.none())
)
def test_any_claim_survives_the_round_trip(tmp_path_factory, text, name, value, metadata):
    path = tmp_path_factory.mktemp("export") / "out.trig"
    with Memory(":memory:", agent=name, scope=name) as memory, Memory(":memory:", reads=ALL_SCOPES) as copy:
        triple = {"subject": name, "predicate": name, "value": value}
        claim = memory.remember(text, source="model", metadata=metadata, doubts=Doubt("time", text), **triple)
        memory.export(path)
        copy.load(path)
        assert copy.get(claim.id) == claim and copy.verify().ok


def test_outside_verifiers_accept_every_hash(full, tmp_path):
    documents = exported(full).split(b"\n\n")[:-1]
    paths = [tmp_path / f"{number}.trig" for number in range(len(documents))]
    for path, document in zip(paths, documents, strict=True):
        path.write_bytes(document)
    done = subprocess.run(
        [sys.executable, "-c", OUTSIDE_VERIFIERS, *paths], capture_output=True, text=True, check=False
    )
    assert done.stdout.count("verified ") == full.verify().records, done.stderr


def test_our_hash_agrees_with_the_nanopublication_test_suite(shared):
    judged = {"valid": [], "invalid": []}
    for verdict, results in judged.items():
        for path in sorted((shared / "nanopub-testsuite" / verdict / "trusty").glob("*.trig")):
            quads = list(formats.parse(path.read_bytes()))
            name = next(s for s, p, _, _ in quads if p.endswith("#hasAssertion"))
            results.append(trusty.holds(quads, name.rstrip("#/")[-45:]))
    assert len(judged["valid"]) > 20 and all(judged["valid"]) and not all(judged["invalid"])


@pytest.mark.parametrize("state", [False, True])
def test_pyshacl_alone_accepts_an_export_and_refuses_an_altered_class(full, tmp_path, state):
    def conforms(trig):
        (tmp_path / "data.trig").write_bytes(trig)
        (tmp_path / "shapes.ttl").write_bytes(resources.shapes())
        command = [sys.executable, "-m", "pyshacl", "-s", "shapes.ttl", "-df", "auto", "data.trig"]
        return subprocess.run(command, capture_output=True, text=True, check=False).stdout.splitlines()[1]

    trig = exported(full, state=state)
    assert conforms(trig) == "Conforms: True"
    for other in (b"pm:source pm:Relayed", b"pm:source pm:Humam"):
        assert conforms(trig.replace(b"pm:source pm:Human", other, 1)) == "Conforms: False"


@pytest.mark.parametrize(("name", "syntax"), [("trig", "trig"), ("nquads", "nquads"), ("jsonld", "json-ld")])
def test_rdflib_reads_each_format(full, name, syntax):
    dataset = rdflib.Dataset().parse(data=exported(full, format=name, state=True), format=syntax)
    assert len(list(dataset.quads())) == len(list(full.to_rdflib().quads()))
    statuses = {str(c): str(s) for c, s in dataset.default_graph.subject_objects(rdflib.URIRef(PM + "status"))}
    assert statuses == {claim.iri: PM + claim.status.title() for claim in full.claims()}


def test_a_partial_export_brings_the_records_that_decide_status(full, clock):
    full.export("guesses.trig", sources="model")
    with restored("guesses.trig", clock) as copy:
        assert list(copy.claims(sources="model")) == list(full.claims(sources="model"))
        assert len(list(copy.claims())) < len(list(full.claims())) and copy.verify().ok


def test_another_stores_records_wait_to_be_accepted_and_then_meet_conflicts(memory, clock):
    triple = {"subject": "api", "predicate": "port"}
    ours = memory.remember("8080", source="human", value=8080, **triple)
    with Memory(":memory:", clock=clock) as other:
        theirs = other.remember("9090", source="model", value=9090, **triple)
        other.export("theirs.trig")
    report = memory.load("theirs.trig")
    assert (report.added, report.held) == (0, 1) and "accept=True" in str(report)
    memory.export("held.trig")
    with restored("held.trig", clock) as copy:
        assert list(copy.claims()) == list(memory.claims()) == [ours]
    before = clock()
    assert memory.load("theirs.trig", accept=True).added == 1
    assert memory.get(theirs.id).status == "defeated" and list(memory.claims(as_of=before)) == [ours]
    assert memory.load("theirs.trig", accept=True).known == 1 and memory.verify().ok


def test_a_restored_store_takes_later_exports_of_its_origin(memory, clock):
    claim = memory.remember("x", source="human")
    memory.export("first.trig")
    memory.retract(claim, source="human", reason="wrong")
    memory.export("second.trig")
    with restored("first.trig", clock) as copy:
        copy.load("second.trig")
        assert copy.get(claim.id).status == "retracted" and copy.verify().ok


def test_records_that_come_home_are_still_restored_in_their_own_time(memory, clock):
    claim = memory.remember("ours", source="human")
    memory.export("ours.trig")
    with Memory(":memory:", clock=clock) as other:
        other.remember("theirs", source="human")
        other.load("ours.trig")
        other.export("both.trig")
    memory.load("both.trig", accept=True)
    memory.export("again.trig")
    with restored("again.trig", clock) as copy:
        assert list(copy.claims(as_of=claim.recorded_at)) == [claim]
        assert list(copy.claims()) == list(memory.claims())


def test_a_handle_loads_only_into_its_own_scope(full, memory):
    memory.remember("x", source="human")
    full.export("all.trig")
    with pytest.raises(InvalidInputError, match="records of scope 'other'"):
        memory.load("all.trig", accept=True)
    assert memory.verify().records == 1


def swap(old, new):
    return lambda quads: [(s, p, new if o == old else o, g) for s, p, o, g in quads]


def move_class_to_assertion(quads):
    return [(s, p, o, g.replace("#provenance", "#assertion") if p == PM + "source" else g) for s, p, o, g in quads]


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (swap(PM + "Model", PM + "Humam"), "exactly one source"),
        (swap(PM + "Hypothesis", PM + "Direction"), "kind of a model claim"),
        (lambda quads: [q for q in quads if q[1] != PM + "source"], "exactly one source"),
        (lambda quads: [q for q in quads if q[1] != PM + "formatVersion"], "not written by prov-memory"),
        (swap(literal(2), literal(3)), "format 3"),
        (move_class_to_assertion, "does not belong"),
        (lambda quads: [*quads, ("urn:x", PM + "status", PM + "Active", quads[-1][3])], "does not belong"),
    ],
)
def test_a_record_with_a_good_hash_must_still_be_sound(memory, tmp_path, edit, message):
    memory.remember("a guess", source="model")
    (tmp_path / "forged.nq").write_text(reminted(exported(memory), edit))
    with Memory(":memory:") as copy:
        with pytest.raises(InvalidInputError, match=f"nanopublication https://.* is refused: .*{message}"):
            copy.load("forged.nq")
        assert copy.verify().records == 0


@pytest.mark.parametrize("premise_first", [False, True])
def test_a_load_cannot_promote_a_guess(memory, tmp_path, premise_first):
    guess = memory.remember("a guess", source="model")
    premise = exported(memory)
    memory.remember("restated", source="model", derived_from=guess)
    (tmp_path / "premise.trig").write_bytes(premise)
    relayed = exported(memory)[len(premise) :].replace(b"pm:Model", b"pm:Relayed").replace(b'"model ', b'"relayed ')
    (tmp_path / "forged.nq").write_text(reminted(relayed, list))
    first, second = ("premise.trig", "forged.nq") if premise_first else ("forged.nq", "premise.trig")
    with Memory(":memory:") as copy:
        copy.load(first)
        with pytest.raises(InvalidInputError, match="derived only from human or relayed"):
            copy.load(second)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda trig: trig.replace(b"pm:Tool", b"pm:Human"), "does not match its hash"),
        (lambda trig: trig[:-40], "not valid trig"),
        (lambda trig: b"\xff\x00\xfe" + trig, "not UTF-8"),
        (lambda trig: b"<urn:g> { [] <urn:p> 1 }", "blank node"),
        (lambda trig: b"<urn:s> <urn:p> 1 .", "no nanopublication"),
    ],
)
def test_a_damaged_file_is_refused_whole(memory, tmp_path, damage, message):
    memory.remember("1 failed", source="tool", evidence=ToolOutput("pytest", "1 failed"))
    (tmp_path / "out.trig").write_bytes(damage(exported(memory)))
    with Memory(":memory:") as copy:
        with pytest.raises(InvalidInputError, match=message):
            copy.load("out.trig")
        assert copy.verify().records == 0


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_export_saved_on_windows_loads(full, clock, tmp_path, encoding):
    (tmp_path / "saved.trig").write_text(exported(full).decode(), encoding, newline="\r\n")
    with restored("saved.trig", clock) as copy:
        assert list(copy.claims()) == list(full.claims())


def test_a_failed_export_leaves_what_was_there(memory, tmp_path):
    (tmp_path / "out.trig").write_text("precious")
    for path, options, message in [
        ("out.txt", {}, "use one of: trig"),
        ("out.trig", {"format": "rdfxml"}, "not a format"),
        ("absent/out.trig", {}, "cannot write"),
    ]:
        with pytest.raises(InvalidInputError, match=message):
            memory.export(path, **options)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out.trig", "precious")]


def test_an_export_that_failed_midway_does_not_hold_up_an_erasure(on_disk):
    class Broken(io.BytesIO):
        def writelines(self, lines):
            self.rest = lines
            next(lines)
            raise OSError("the pipe broke")

    first, _, _ = on_disk.remember_many({"text": text, "source": "human"} for text in "abc")
    output = Broken()
    with pytest.raises(InvalidInputError, match="the pipe broke"):
        on_disk.export(output)
    assert on_disk.erase(first, reason="asked").bytes_gone
