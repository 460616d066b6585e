from dataclasses import FrozenInstanceError
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest

from prov_memory import (
    Document,
    Doubt,
    File,
    Horizon,
    InvalidInputError,
    Message,
    NotFoundError,
    ProvMemoryError,
    Ref,
    ToolOutput,
)

SEEN = {"source": "tool", "evidence": ToolOutput("pytest", "1 failed")}
PERSON_KINDS = ["fact", "direction", "commitment", "decision", "observation", "hypothesis", "utterance"]
KINDS = {
    "human": PERSON_KINDS,
    "relayed": PERSON_KINDS,
    "tool": ["observation", "fact"],
    "model": ["hypothesis", "commitment", "decision", "utterance"],
}
PREMISES = {"human": [], "relayed": ["human", "relayed"], "tool": ["tool"], "model": list(KINDS)}


def write(memory, source, text="x", **fields):
    return memory.remember(text, **(SEEN if source == "tool" else {"source": source}), **fields)


def test_a_claim_keeps_all_that_it_was_given(memory):
    claim = memory.remember(
        "Ship the report.",
        source="relayed",
        kind="commitment",
        method="extracted",
        by="bob",
        subject="Report",
        predicate="Goes To",
        value=Ref("The Board"),
        context="Q3",
        conversation="standup",
        metadata={"n": 1, "ratio": 0.5, "ok": True, "none": None, "tag": ""},
        owner="carol",
        due="2026-02-01",
        doubts=[Doubt("time", "which Friday?")],
        horizon=Horizon("2026-03-01", "the board meets"),
        confidence=0.7,
        observed_at=date(2025, 12, 30),
        valid_from="2025-12-31",
        valid_until="2027-01-01",
    )
    assert memory.get(claim.id) == memory.get(claim.iri) == claim
    assert claim.iri.endswith("#assertion") and f"/np/{claim.id}" in claim.iri and len(claim.id) == 12
    assert (claim.by, claim.agent, claim.principal, claim.scope) == ("bob", "coder", "alice", "default")
    assert (claim.subject, claim.predicate, claim.value) == ("Report", "Goes To", Ref("The Board"))
    assert claim.metadata == {"n": 1, "ratio": 0.5, "ok": True, "none": None, "tag": ""}
    assert claim.due == datetime(2026, 2, 1, tzinfo=UTC)
    assert claim.horizon == Horizon("2026-03-01", "the board meets")
    assert claim.to_dict()["doubts"] == [{"reason": "time", "note": "which Friday?"}]
    assert claim.to_dict()["label"] == claim.label
    assert memory.verify().ok
    with pytest.raises(FrozenInstanceError):
        claim.source = "human"


@pytest.mark.parametrize(
    ("source", "by"), [("human", "alice"), ("relayed", "alice"), ("tool", "coder"), ("model", "coder")]
)
def test_defaults_follow_the_class(memory, source, by):
    claim = write(memory, source)
    assert (claim.kind, claim.by) == (KINDS[source][0], by)


@pytest.mark.any_ledger
@pytest.mark.parametrize("source", KINDS)
@pytest.mark.parametrize("kind", [*PERSON_KINDS, "conflict"])
def test_the_class_table_of_kinds(memory, source, kind):
    if kind in KINDS[source]:
        assert write(memory, source, kind=kind).kind == kind
    else:
        with pytest.raises(InvalidInputError, match=", ".join(KINDS[source])):
            write(memory, source, kind=kind)


@pytest.mark.any_ledger
@pytest.mark.parametrize("repeat", [False, True])
@pytest.mark.parametrize("source", KINDS)
@pytest.mark.parametrize("premise_source", KINDS)
def test_no_promotion_through_a_premise(memory, source, premise_source, repeat):
    premise = write(memory, premise_source, "premise")
    if repeat:
        write(memory, source)
    if premise_source in PREMISES[source]:
        assert write(memory, source, derived_from=[premise]).derived_from == (premise.id,)
    else:
        with pytest.raises(InvalidInputError, match="derived"):
            write(memory, source, derived_from=[premise])


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({}, "source is required; use one of: human, relayed, tool, model"),
        ({"source": "humam"}, "'humam' is not a valid source; use one of: human, relayed, tool, model"),
        ({"source": "model", "kind": "direction"}, "hypothesis, commitment, decision, utterance"),
        ({"source": "tool"}, "needs evidence: a File, Directory"),
        ({"source": "tool", "evidence": [File("a.txt", quote="absent")]}, "not in"),
        ({"source": "tool", "evidence": ["a.txt"]}, "evidence takes File, Directory"),
        ({"source": "model", "derived_from": ["RAnowhere000"]}, "there is no claim RAnowhere000"),
        ({"source": "model", "derived_from": ["the last one"]}, "is not a claim"),
        ({"source": "human", "text": " \n"}, "text is empty"),
        ({"source": "human", "text": b"x"}, "text must be a string"),
        ({"source": "human", "text": "x" * 1_000_001}, "the limit is 1,000,000"),
        ({"source": "human", "doubts": ["vibes"]}, "hedged, untested, revising"),
        ({"source": "human", "method": "summarized"}, "use source model"),
        ({"source": "human", "predicate": "p"}, "add subject and value"),
        ({"source": "human", "subject": "s", "predicate": "p", "value": float("nan")}, "finite"),
        ({"source": "human", "subject": "s", "predicate": "p", "value": [1]}, "string, number, boolean"),
        ({"source": "human", "metadata": {"a": {"b": 1}}}, "metadata is flat"),
        ({"source": "human", "confidence": 1.5}, "from 0 to 1"),
        ({"source": "human", "due": "2026-02-01"}, "only a commitment"),
        ({"source": "human", "observed_at": "last week"}, "ISO 8601"),
        ({"source": "human", "valid_from": "2021-01-01", "valid_until": "2020-01-01"}, "later than valid_from"),
        ({"source": "human", "observed_at": "2021-01-01", "valid_until": "2020-01-01"}, "later than observed_at"),
        ({"source": "human", "sorce": "x"}, "'sorce' is not a field of a claim"),
    ],
)
def test_bad_input_gets_one_clear_error_and_writes_nothing(memory, tmp_path, fields, message):
    (tmp_path / "a.txt").write_text("present")
    with pytest.raises(ProvMemoryError, match=message):
        memory.remember(**{"text": "x", **fields})
    assert memory.verify().records == 0


def test_a_repeat_is_refused_for_what_a_first_write_would_be(memory):
    write(memory, "tool")
    with pytest.raises(InvalidInputError, match="needs evidence"):
        memory.remember("x", source="tool")


def test_a_tool_claim_needs_evidence_beside_its_premises(memory):
    with pytest.raises(InvalidInputError, match="evidence of its own"):
        memory.remember("y", source="tool", derived_from=write(memory, "tool"))


@pytest.mark.parametrize(
    "bad", [{"source": "tool"}, {"source": "nope"}, {"source": "model", "derived_from": "RAnowhere000"}]
)
def test_remember_many_is_all_or_none_and_names_the_item(memory, bad):
    good = [{"text": f"note {number}", "source": "human"} for number in range(150)]
    with pytest.raises(ProvMemoryError, match=r"^item 121: "):
        memory.remember_many([*good[:120], {"text": "bad", **bad}, *good[120:]])
    assert list(memory.claims()) == []
    claims = memory.remember_many(iter(good))
    assert [claim.text for claim in claims] == [each["text"] for each in good]
    assert len({claim.recorded_at for claim in claims}) == 1


def test_case_4_a_note_written_twice_is_one_claim(memory):
    first = memory.remember("I have a dog", source="human")
    assert memory.remember("I have a dog", source="human") == first
    assert memory.remember_many([{"text": "I have a cat", "source": "human"}] * 2)[0] == list(memory.claims())[1]
    assert memory.verify().records == 2


def test_the_same_words_in_two_classes_stay_two_claims_and_read_differently(memory):
    said, guessed = (memory.remember("The API is stable.", source=source) for source in ("human", "model"))
    assert said.id != guessed.id
    assert str(said).startswith("[human") and str(guessed).startswith("[model")
    assert "unverified" in str(guessed) and "unverified" not in str(said)
    assert (said.support, guessed.support) == (1, 0)


def test_only_new_primary_evidence_adds_support(memory):
    def cite(ref, quote):
        return memory.remember("Due on Monday.", source="tool", evidence=Document(ref, quote))

    claim = cite("crm:contact/42", "Monday")
    records = memory.verify().records
    assert cite("crm:contact/42", "Monday") == claim and memory.verify().records == records
    assert cite("crm:contact/42", "on Monday").support == 1
    assert cite("calendar:7", "Monday").support == 2
    copy = memory.remember("Due on Monday.", source="model", derived_from=claim)
    assert copy.support == memory.remember("So it is.", source="model", derived_from=[copy, claim]).support == 2


def test_doubts_accumulate_and_are_inherited(memory):
    guess = memory.remember("It is probably DNS.", source="model")
    conclusion = memory.remember("Restart the resolver.", source="model", kind="decision", derived_from=guess)
    assert guess.doubts == conclusion.doubts == (Doubt("hedged", "probably"),)
    memory.remember("It is probably DNS.", source="model", doubts="untested")
    assert memory.get(conclusion).doubts == (Doubt("hedged", "probably"), Doubt("untested"))


def test_a_model_copy_of_a_retracted_claim_is_marked(memory):
    claim = memory.remember("The key is in the vault.", source="human")
    memory.retract(claim, source="human", reason="wrong")
    assert f"copy of retracted claim {claim.id}" in memory.remember("the key is in the vault", source="model").label


def test_case_9_one_instant_in_three_spellings(memory):
    spellings = ["2025-03-01T10:00+02:00", "2025-03-01T08:00Z", "2025-03-01T08:00", datetime(2025, 3, 1, 8)]  # noqa: DTZ001
    claims = [memory.remember(f"note {n}", source="human", observed_at=when) for n, when in enumerate(spellings)]
    assert {claim.observed_at for claim in claims} == {datetime(2025, 3, 1, 8, tzinfo=UTC)}
    assert all(len(memory.recall("note", at=when)) == 4 for when in spellings)


@pytest.mark.parametrize(
    "value", ["a", "", 0, -7, 10**30, 2.5, 1e-30, False, date(2020, 2, 29), Decimal("0.12345678901234567890123")]
)
def test_values_come_back_as_they_went_in(memory, value):
    claim = memory.remember("x", source="human", subject="s", predicate="p", value=value)
    assert claim.value == value and type(claim.value) is type(value)
    assert memory.verify().ok


@pytest.mark.parametrize(
    "triple",
    [
        {"subject": "x", "predicate": "https://w3id.org/prov-memory#source", "value": "Human"},
        {"subject": "x", "predicate": "is", "value": Ref("https://w3id.org/prov-memory#Claim")},
        {"subject": "x", "predicate": "http://www.w3.org/ns/prov#wasAttributedTo", "value": Ref("alice")},
        {"subject": "https://w3id.org/prov-memory/agent/alice", "predicate": "p", "value": 1},
        {"subject": "https://example.org/np/RA" + "a" * 43 + "#assertion", "predicate": "p", "value": 1},
    ],
)
def test_a_triple_cannot_speak_the_stores_own_vocabulary(memory, triple):
    with pytest.raises(InvalidInputError, match="reserved"):
        memory.remember("x", source="human", **triple)


def test_evidence_records_a_fingerprint_and_a_bounded_excerpt(memory):
    claim = memory.remember(
        "He agreed.", source="relayed", evidence=[Message("yes " * 1000, id="m1"), Document("crm:1")]
    )
    message, document = claim.evidence
    assert (message.type, message.locator, document.locator) == ("message", "m1", "crm:1")
    assert message.fingerprint.startswith("sha256:") and message.excerpt == "yes " * 100 + "…"


def test_an_unknown_claim_is_not_found(memory):
    with pytest.raises(NotFoundError, match="no claim RAk3f9a2Qx_d"):
        memory.get("RAk3f9a2Qx_d")


def test_a_repeat_can_bring_the_horizon_nearer_and_only_a_person_or_tool_can_put_it_off(memory, clock):
    soon, later = clock.ahead(days=1), clock.ahead(days=9)
    for source, expected in (("human", later), ("model", soon)):
        memory.remember("The build is red.", source=source)
        nearer = memory.remember("The build is red.", source=source, horizon=Horizon(soon, "no push"))
        assert nearer.horizon == Horizon(soon, "no push")
        assert memory.remember("The build is red.", source=source, horizon=later).horizon.until == expected
    clock.advance(days=2)
    assert [claim.status for claim in memory.claims()] == ["active", "stale"] and memory.verify().ok


def test_recalls_own_line_for_a_guess_cannot_be_stored_as_anything_stronger(memory):
    guess = memory.remember("The database is corrupt.", source="model")
    with pytest.raises(InvalidInputError, match="use confirm"):
        memory.remember(str(guess), source="tool", evidence=ToolOutput("recall", str(guess)))
    with pytest.raises(InvalidInputError, match="use confirm"):
        memory.remember(f"Notes:\n- {guess}", source="human")
    memory.retract(guess, source="human", reason="it is not")
    assert "copy of retracted" in memory.remember(str(guess), source="model").label


def test_a_passed_horizon_is_renewed_by_evidence_and_never_by_another_guess(memory, clock):
    seen, guess = (
        write(memory, "tool", horizon=clock.ahead(days=2)),
        write(memory, "model", horizon=clock.ahead(days=2)),
    )
    clock.advance(days=3)
    another, later = write(memory, "model", "another guess"), clock.ahead(days=9)
    assert write(memory, "model", derived_from=another, horizon=later).status == "stale"
    renewed = write(memory, "tool")
    assert (renewed.id, renewed.status) == (seen.id, "active") and clock.ahead(days=1) < renewed.horizon.until < later
    assert (write(memory, "model", derived_from=seen, horizon=later).id, memory.get(guess).status) == (
        guess.id,
        "active",
    )


def test_replacing_a_triple_without_a_value_says_that_nothing_is_compared(memory):
    claim = memory.remember("Berlin.", source="human", subject="Sam", predicate="city", value="Berlin")
    assert "no value was given" in str(memory.correct(claim, "Paris.", source="human", reason="a slip"))
