import io
import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from prov_memory import (
    ALL_SCOPES,
    Document,
    Doubt,
    File,
    Horizon,
    InvalidInputError,
    Memory,
    Message,
    NotFoundError,
    ProvMemoryError,
)

PERSON = {"source": "human", "reason": "I know"}
ALL_QUADS = "SELECT * { { ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } } }"
SECRET = "zanzibar"


def exported(memory, **options):
    output = io.BytesIO()
    memory.export(output, format="nquads", **options)
    return output.getvalue().decode()


def every_read(memory, others=()):
    """All that a handle can be shown, errors included, as one text."""
    claims = list(memory.claims())
    results = [memory.recall(limit=99), memory.recall(SECRET), memory.conflicts(), memory.capsule(), memory.audit()]
    results += [memory.check(), memory.sparql(ALL_QUADS), *memory.changes(), *claims]
    results += [memory.recall(as_of=claim.recorded_at, at=claim.recorded_at, limit=99) for claim in claims]
    texts = [exported(memory, state=True), exported(memory, sources="model", state=True), memory.audit().to_html()]
    texts.append(memory.to_rdflib().serialize(format="nquads"))
    for claim in [*claims, *others]:
        for read in (memory.get, memory.why, memory.history, memory.dependents):
            try:
                results.append(read(claim.id))
            except NotFoundError as error:
                texts.append(str(error))
    return "\n".join([*texts, *(json.dumps(each.to_dict()) + str(each) for each in results)]).lower()


@pytest.mark.parametrize("store", ["memory", "on_disk"])
def test_case_10_similar_scope_names_never_cross(request, store):
    names = ["a_b", "a-b", "a_b2", "%", "A_B", "a%5Fb", "a/b", "' OR 1=1 --"]
    handles = {f"marker{number}x": request.getfixturevalue(store).scoped(name) for number, name in enumerate(names)}
    for marker, handle in handles.items():
        triple = {"subject": "user", "predicate": "city", "source": "human"}
        first, _ = (handle.remember(f"note {marker} {n}", value=f"{marker}{n}", **triple) for n in (1, 2))
        handle.remember(f"guess {marker}", source="model", derived_from=first)
    for marker, handle in handles.items():
        shown = every_read(handle)
        assert [each for each in handles if each in shown] == [marker]
        assert [len(conflict.claims) for conflict in handle.conflicts()] == [2]
        assert len(handle.sparql("SELECT ?c { ?c pm:subject id:user }")) == 2
    assert handle.scopes(prefix="a_") == ["a_b", "a_b2"] and handle.scopes(prefix="%") == ["%"]


def test_a_hidden_claim_is_as_absent_as_one_that_never_was(memory):
    hidden = memory.scoped("private").remember(SECRET, source="human")
    change = memory.scoped("private").confirm(hidden, source="human")
    for use in (
        memory.get,
        memory.why,
        lambda c: memory.retract(c, **PERSON),
        lambda c: memory.remember("x", source="model", derived_from=c),
        lambda c: memory.summarize([c], "x"),
        lambda c: memory.resolve(c, keep=c, **PERSON),
        lambda c: memory.revert(c, **PERSON),
        lambda c: list(memory.claims(after=c)),
    ):
        errors = []
        for address in (hidden.id, "RAnever00000"):
            with pytest.raises(NotFoundError) as refused:
                use(address)
            errors.append(str(refused.value).replace(address, "ID"))
        assert errors[0] == errors[1]
    with pytest.raises(NotFoundError):
        memory.revert(change, **PERSON)


def test_a_handle_cannot_change_what_it_only_reads(memory):
    team = memory.scoped("team")
    claim, rival = (team.remember(v, source="human", subject="s", predicate="p", value=v) for v in "ab")
    change = team.confirm(claim, source="human")
    reader, records = memory.scoped("default", reads=["team"]), memory.verify().records
    for use in (
        lambda: reader.retract(claim, **PERSON),
        lambda: reader.correct(claim, "x", **PERSON),
        lambda: reader.confirm(claim, **PERSON),
        lambda: reader.split("s", {"t": claim}, **PERSON),
        lambda: reader.resolve(reader.conflicts()[0], keep=rival, **PERSON),
        lambda: reader.revert(change, **PERSON),
        lambda: reader.feedback(claim, "unsupported", **PERSON),
        lambda: reader.remember("x", source="human", contradicts=claim),
        lambda: reader.erase(claim, reason="x"),
    ):
        with pytest.raises(InvalidInputError, match="scope"):
            use()
    assert memory.verify().records == records


def test_recall_notes_a_rival_in_another_visible_scope_and_changes_nothing(memory):
    triple = {"subject": "api", "predicate": "port", "source": "human"}
    ours = memory.remember("It is 80.", value=80, **triple)
    memory.scoped("team").remember("It is 81.", value=81, **triple)
    assert memory.recall("80")[0].notices == ()
    (seen,) = memory.scoped("default", reads=["team"]).recall("80")
    assert seen == ours and seen.status == "active" and "scope team differs: human claim" in seen.label


def test_a_correction_reaches_another_scope_without_its_words(memory):
    private = memory.scoped("private")
    premise = private.remember(SECRET, source="human", doubts=Doubt("time", SECRET))
    memory.scoped("default", reads=["private"]).remember("A conclusion.", source="model", derived_from=premise)
    change = private.correct(premise, f"not {SECRET}", source="human", reason=SECRET)
    (conclusion,) = memory.claims()
    assert (conclusion.status, conclusion.doubts) == ("unsupported", (Doubt("time"),))
    assert "outside your view" in conclusion.cause and "outside your view" in str(memory.why(conclusion))
    assert SECRET not in every_read(memory, [premise]) and conclusion.id not in str(change)


@pytest.mark.parametrize("store", ["memory", "on_disk"])
@pytest.mark.parametrize("reader", [{"scope": "default", "principal": "bob"}, {"scope": "other", "reads": ["default"]}])
@pytest.mark.parametrize(
    ("visibility", "shown"),
    [("excerpt", {"excerpt", "link", "type"}), ("link", {"link", "type"}), ("label", {"type"}), ("hidden", set())],
)
def test_others_get_as_much_evidence_as_the_writer_allowed(request, tmp_path, store, reader, visibility, shown):
    memory = request.getfixturevalue(store)
    (tmp_path / "salaries.txt").write_text(f"{SECRET}: 90\n")
    claim = memory.remember(
        "Pay is on file.", source="tool", evidence=File("salaries.txt", quote=SECRET, visibility=visibility)
    )
    other = memory.scoped(**reader)
    (receipt,) = other.get(claim).evidence
    signs = {"excerpt": SECRET, "link": "salaries.txt", "type": "fileevidence"}
    assert (receipt.observed_at is not None, receipt.label == "evidence outside your view") == (bool(shown), not shown)
    before = every_read(other)
    (tmp_path / "salaries.txt").write_text("changed\n")
    noticed = every_read(other)
    memory.check()
    for text in (before, noticed, every_read(other)):
        assert {name for name, sign in signs.items() if sign in text} == shown
    for full in (memory, memory.scoped("audit", principal="carol", reads=ALL_SCOPES)):
        assert full.get(claim).evidence[0].excerpt == SECRET and SECRET in str(full.sparql(ALL_QUADS))


def test_a_reader_of_the_shared_graph_stops_using_it_when_something_is_hidden(on_disk):
    on_disk.remember("ours", source="human")
    assert len(on_disk.sparql("SELECT * { ?c pm:text ?t }")) == 1
    on_disk.scoped("private").remember(
        SECRET, source="human", subject="https://example.org/sam", predicate="city", value=SECRET
    )
    assert SECRET not in str(on_disk.sparql(ALL_QUADS))
    assert SECRET in str(on_disk.scoped("default", reads=["private"]).sparql(ALL_QUADS))


def step(action, hidden, bridge, secrets, opens, one, other):
    """One use of the store. All that is said in the hidden scope has the secret in it."""
    said, word = {"source": "human", "reason": f"{SECRET} reason", "by": f"{SECRET} by"}, f"{SECRET} {one}"
    claim, shared = secrets[one % len(secrets)], {"subject": "https://example.org/sam", "predicate": "city"}
    match action:
        case "say":
            fields = {"context": word, "conversation": word, "metadata": {word: word}, "doubts": Doubt("time", word)}
            fields |= {"horizon": Horizon(condition=word), "evidence": [Message(word, id=word), Document(word, word)]}
            secrets.append(hidden.remember(word, source="human", by=word, value=word, **shared, **fields))
        case "derive":
            premises = [claim, secrets[other % len(secrets)], *opens[other % 3 :][:1]]
            opens.append(
                bridge.remember(f"open {one}", source="relayed", value=one % 3, derived_from=premises, **shared)
            )
        case "summarize":
            bridge.summarize([claim], f"summary {one}")
        case "build on":
            secrets.append(hidden.remember(word + " so", source="relayed", derived_from=opens[other % len(opens)]))
        case "correct" | "supersede":
            secrets.append(getattr(hidden, action)(claim, f"{word} {other}", **said).claim)
        case "retract" | "confirm":
            getattr(hidden, action)(claim, **said)
        case "split":
            hidden.split(shared["subject"], {word: claim}, **said)
        case "resolve":
            hidden.resolve(claim, keep=claim, **said)
        case "revert":
            hidden.revert(list(hidden.changes())[-1], **said)
        case "erase":
            hidden.erase(claim, reason=f"{SECRET} asked")


ACTIONS = ["say", "derive"] * 3 + ["summarize", "build on", "correct", "supersede", "retract", "confirm", "split"]


@settings(max_examples=30)
@given(
    st.lists(
        st.tuples(st.sampled_from([*ACTIONS, "resolve", "revert", "erase"]), *[st.integers(0, 9)] * 2),
        min_size=8,
        max_size=16,
    )
)
def test_no_text_of_a_hidden_scope_appears_on_any_read_path(steps):
    with Memory(":memory:") as memory:
        hidden = memory.scoped(
            f"{SECRET} scope", agent=f"{SECRET} agent", principal=f"{SECRET} account", reads=["default"]
        )
        bridge = memory.scoped("default", reads=[hidden.scope])
        secrets, opens = [hidden.remember(SECRET, source="human")], [memory.remember("open", source="human")]
        for action, one, other in steps:
            with suppress(ProvMemoryError):
                step(action, hidden, bridge, secrets, opens, one, other)
        assert SECRET not in every_read(memory, secrets)
        assert SECRET in exported(bridge) and memory.verify().ok
