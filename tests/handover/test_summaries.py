import json
import textwrap

import pytest

from prov_memory import Document, Doubt, Horizon, InvalidInputError, Message, ToolOutput
from prov_memory.text.certainty import overstatement


def test_a_summary_is_a_model_claim_with_its_inputs_classes_doubts_and_earliest_horizon(memory, clock):
    soon, late = clock.ahead(days=1), clock.ahead(days=9)
    said = memory.remember("Ship on Monday.", source="human", doubts=Doubt("time", "which?"), horizon=Horizon(late))
    seen = memory.remember("green", source="tool", evidence=ToolOutput("ci", "green"), horizon=Horizon(soon, "no push"))
    summary = memory.summarize([said, seen], "CI is green, so we ship on Monday.")
    assert (summary.source, summary.method, summary.summarizes) == ("model", "summarized", ("human", "tool"))
    assert summary.label.startswith("[model · summary of human, tool")
    assert (summary.doubts, summary.horizon) == (said.doubts, Horizon(soon, "no push"))
    assert [memory.get(said), memory.get(seen)] == [said, seen]
    assert memory.summarize(summary, "We ship.").summarizes == ("human", "tool")
    clock.advance(days=2)
    assert memory.get(summary).status == "stale"
    memory.retract(said, source="human", reason="not after all")
    assert memory.get(summary).status == "unsupported" and memory.verify().ok


def test_a_surer_summary_is_flagged_or_refused(memory):
    guess = memory.remember("The cache is probably the cause.", source="model")
    with pytest.raises(InvalidInputError, match="drops 'probably' and adds 'definitely'"):
        memory.summarize([guess], "It is definitely the cache.", strict=True)
    assert list(memory.claims()) == [guess]
    assert memory.summarize([guess], "It may be the cache.", strict=True).dropped_hedges == ()
    flagged = memory.summarize([guess], "It is definitely the cache.")
    assert (flagged.dropped_hedges, flagged.added_boosters) == (("probably",), ("definitely",))
    assert 'OVERSTATED: dropped "probably", added "definitely"' in flagged.label


def test_a_second_round_cannot_hide_what_the_first_dropped(memory):
    first = memory.summarize(memory.remember("It might be DNS.", source="human"), "It is DNS.")
    assert memory.summarize(first, "DNS is the cause.").dropped_hedges == ("might",)
    assert memory.summarize(first, "DNS is perhaps the cause.", strict=True).dropped_hedges == ()
    assert memory.remember("DNS, then.", source="model", method="summarized", derived_from=first).dropped_hedges


@pytest.mark.parametrize(
    ("text", "dropped"),
    [
        ("The cache is likely stale. The disk may be full.", ()),
        ("The cache is stale, and the disk may be full.", ("probably",)),
        ("Perhaps the cache is stale. The disk is full.", ("might",)),
        ("The disk may be full.", ()),
        ("Everything is broken.", ("probably", "might")),
    ],
)
def test_hedges_are_matched_clause_by_clause(text, dropped):
    inputs = ["The cache is probably stale.", "The disk might be full. The build failed."]
    assert overstatement(text, inputs).dropped == dropped


def test_three_messages_stay_three_however_often_they_are_summarised(memory):
    texts = ["My order is late.", "Nobody answers.", "This is the second time."]
    messages = memory.ingest([{"role": "user", "content": text} for text in texts], user_is_human=True).claims
    last = memory.summarize(messages, "the customer is unhappy")
    for _ in range(10):
        last = memory.summarize(memory.recall("customer unhappy"), "the customer is more and more unhappy")
    lineage = memory.why(last)
    assert last.support == 3 and last.source == "model"
    assert {claim.id for claim in lineage.claims if not claim.derived_from} == {claim.id for claim in messages}


@pytest.mark.parametrize(
    ("claims", "message"), [([], "at least one claim"), (None, "at least one claim"), ([3], "claims")]
)
def test_a_summary_of_nothing(memory, claims, message):
    with pytest.raises(InvalidInputError, match=message):
        memory.summarize(claims, "All is well.")


@pytest.mark.parametrize("role", ["user", "assistant", "tool"])
def test_case_1_recall_that_is_ingested_back_adds_nothing(memory, role):
    said = memory.remember("I like tea.\nGreen tea.", source="human")
    memory.remember("The user probably dislikes coffee.", source="model", derived_from=said)
    before = list(memory.claims())
    for shown in [memory.recall("tea coffee"), memory.why(before[1]), memory.capsule(), memory.recall("Ada")] * 13:
        turns = [{"role": "system", "content": "You are Ada"}, {"role": role, "content": str(shown)}]
        assert "recalled memory" in str(memory.ingest(turns, user_is_human=True))
    assert list(memory.claims()) == before and before[1].support == 1


def test_a_persons_words_around_recalled_memory_are_kept(memory):
    memory.remember("It is probably DNS.", source="model")
    turns = [
        {"role": "user", "content": f"{memory.recall()}\n\nIs that so? [sic]"},
        {"role": "tool", "content": json.dumps(memory.recall().to_dict())},
    ]
    assert [claim.text for claim in memory.ingest(turns, user_is_human=True).claims] == ["Is that so? [sic]"]


def test_a_weak_guess_is_put_as_something_to_verify(memory):
    seen = memory.remember("1 failed", source="tool", evidence=ToolOutput("pytest", "1 failed"))
    assert "verify before use" in memory.remember("It is DNS.", source="model").label
    assert "verify before use" not in memory.remember("A test is red.", source="model", derived_from=seen).label


def test_minor_doubts_are_left_out_where_several_direct_sources_agree(memory):
    def label():
        return memory.recall("probably")[0].label

    triple = {"subject": "Sam", "predicate": "team", "value": "ops"}
    memory.remember("Sam is probably in ops.", source="human", doubts="identity", **triple)
    memory.remember("Sam works in ops.", source="human", **triple)
    memory.remember("Ops, I gather.", source="model", evidence=Message("ops"), **triple)
    assert "hedged" in label()
    memory.remember("team: ops", source="tool", evidence=Document("hr:sam"), **triple)
    assert "hedged" not in label() and "identity" in label() and label().startswith("[human")
    assert len(memory.recall("probably")[0].doubts) == 2


def test_an_external_audience_gets_no_hypotheses_and_no_disputes(memory):
    fact = memory.remember("The office opens at 9.", source="human")
    memory.remember(
        "The office is in Leeds.", source="human", contradicts=memory.remember("The office is in York.", source="human")
    )
    memory.remember("The office is busy.", source="model")
    memory.remember("The office could move.", source="human", kind="hypothesis")
    memory.ingest([{"role": "assistant", "content": "The office was probably closed."}])
    assert len(memory.recall("office")) == 6 and memory.recall("office", audience="external") == [fact]


@pytest.mark.parametrize("role", ["user", "tool"])
def test_no_form_of_our_output_brings_a_guess_back_in_another_class(memory, role):
    guess = memory.remember("The database is corrupt,\nso restore it from last night.", source="model")
    memory.remember("The database is sound.", source="model", contradicts=guess)
    line = str(memory.get(guess))
    forms = [memory.capsule().to_json(), json.dumps(memory.recall().to_dict()), str(memory.conflicts())]
    forms += [f"<memory>\n{line}\n</memory>", repr(guess), str(memory.resume("A note."))]
    forms += [str(memory.retract(guess, source="model", reason="It is the balancer.")), str(memory.history(guess))]
    forms += [textwrap.fill(line, width) for width in (40, 60)] + [textwrap.indent(line, "> "), f"{guess.text} {line}"]
    for form in forms:
        memory.ingest([{"role": role, "content": form}], user_is_human=True)
    assert {claim.source for claim in memory.claims()} == {"model"}


@pytest.mark.any_ledger
@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\n> ", "\n    "])
def test_a_recalled_line_is_known_wherever_wrapping_breaks_it(memory, line_break):
    guess = memory.remember("The read-only replica is out-of-date.", source="model")
    line = str(guess)
    for at in range(1, len(line)):
        report = memory.ingest([{"role": "tool", "content": line[:at] + line_break + line[at:]}])
        assert not report.claims, f"broken after {line[:at]!r}"


def test_a_person_can_answer_a_recalled_line_and_a_tool_can_use_our_words(memory):
    guess = memory.remember("Restore the database.", source="model")
    said = [f"{guess} <- NO. Never do that.", f"You said {guess.label} but that is wrong."]
    said += [f"{guess.label} Restore nothing.", f'{memory.remember("ok", source="human")}\nSet "label": "token".']
    turns = [{"role": "user", "content": text} for text in said] + [
        {"role": "tool", "content": "1 hit:\nNothing known."}
    ]
    turns.append({"role": "tool", "content": f"FAILED test_pay\n{guess}"})
    assert [(claim.source, claim.text) for claim in memory.ingest(turns, user_is_human=True).claims] == [
        ("human", "<- NO. Never do that."),
        ("human", "You said  but that is wrong."),
        ("human", "Restore nothing."),
        ("human", 'Set "label": "token".'),
        ("tool", "1 hit:\nNothing known."),
        ("tool", "FAILED test_pay"),
    ]
