"""What each verb means."""

import pytest
from revision_words import HUMAN, infer, say, statuses, values

from prov_memory import Document


@pytest.fixture
def berlin(memory):
    return say(memory, "human", "Berlin", valid_from="2020-01-01")


@pytest.fixture
def german(memory, berlin):
    return infer(memory, "Sam speaks German.", berlin)


def test_correct_means_never_true(memory, berlin, german):
    change = memory.correct(berlin, "Sam lives in Bern.", value="Bern", **HUMAN)
    assert statuses(memory, berlin, german, change.claim) == "corrected unsupported active"
    assert [claim.id for claim in change.affected] == [berlin.id, german.id]
    assert values(memory, at="2021-01-01") == ["Bern"]
    assert change.claim.derived_from == ()


@pytest.mark.parametrize(
    ("given", "years"),
    [({}, (2020, 2030)), ({"valid_until": "2028-01-01"}, (2020, 2028)), ({"valid_from": "2022-01-01"}, (2022, 2030))],
)
def test_a_correction_takes_over_the_bounds_that_it_does_not_state(memory, given, years):
    old = say(memory, "human", "Berlin", valid_from="2020-01-01", valid_until="2030-01-01")
    new = memory.correct(old, "Sam lives in Bern.", value="Bern", **given, **HUMAN).claim
    assert (new.valid_from.year, new.valid_until.year) == years


def test_supersede_means_true_until_then(memory, berlin, german):
    new = memory.supersede(berlin, "Sam lives in London.", value="London", valid_from="2024-01-01", **HUMAN).claim
    assert statuses(memory, berlin, german, new) == "superseded stale active"
    assert (values(memory, at="2023-12-31"), values(memory, at="2024-01-01")) == (["Berlin"], ["London"])


def test_a_supersession_can_lie_ahead(memory, clock, berlin):
    memory.supersede(berlin, "Sam lives in London.", value="London", valid_from=clock.ahead(days=1), **HUMAN)
    assert (statuses(memory, berlin), len(memory.conflicts())) == ("active", 0)
    clock.advance(days=2)
    assert statuses(memory, berlin) == "superseded"


def test_a_replacement_is_about_the_same_thing(memory):
    old = say(memory, "model", "Berlin", kind="decision", context="summer", metadata={"ticket": 7})
    new = memory.correct(old, "Nice.", value="Nice", **HUMAN).claim
    assert (new.subject, new.predicate, new.context, new.metadata) == ("Sam", "city", "summer", {"ticket": 7})
    assert (new.source, new.kind, new.by) == ("human", "decision", "alice")
    assert memory.correct(new, "Sam travels.", **HUMAN).claim.predicate is None
    seen = memory.correct(say(memory, "model", "Rome"), "Oslo.", source="tool", evidence=Document("crm"), reason="read")
    assert (seen.claim.kind, seen.claim.evidence[0].locator) == ("observation", "crm")


def test_retract_keeps_the_author_and_the_reason(memory, berlin, german):
    gone = memory.retract(berlin, source="human", by="bob", reason="a mix-up").claim
    assert statuses(memory, berlin, german) == "retracted unsupported"
    assert (gone.by, gone.cause) == ("alice", 'bob withdrew it, saying "a mix-up"')
    assert values(memory, at="2021-01-01") == []


def test_narrow_to_a_period(memory, berlin, german):
    assert memory.narrow(berlin, valid_until="2030-01-01", source="human").claim.id == berlin.id
    assert statuses(memory, berlin, german) == "active active"
    memory.narrow(berlin, valid_until="2022-01-01", **HUMAN)
    assert statuses(memory, berlin, german) == "expired stale"


def test_narrow_to_a_context_ends_a_conflict(memory, berlin):
    nice = say(memory, "human", "Nice")
    assert memory.narrow(nice, context="summer", source="human").claim.context == "summer"
    assert statuses(memory, berlin, nice) == "active active"


def test_contexts_add_up_but_not_with_themselves(memory, berlin):
    summer = memory.narrow(berlin, context="summer", source="human")
    assert memory.narrow(berlin, context="weekends", source="human").claim.context == "summer, weekends"
    assert memory.narrow(berlin, context="Weekends", source="human").claim.context == "summer, weekends"
    memory.revert(summer, **HUMAN)
    assert memory.get(berlin).context == "weekends"


def test_confirm_keeps_class_and_author(memory):
    claim = memory.confirm(say(memory, "model", "Berlin"), source="human").claim
    assert (claim.source, claim.by, claim.confirmed_by) == ("model", "coder", ("alice",))
    assert "confirmed by alice" in claim.label and "unverified" not in claim.label


def test_a_commitment_stays_visible_while_overdue_and_ends_when_fulfilled(memory, clock):
    promise = memory.remember("Send the report.", source="human", kind="commitment", due=clock.ahead(days=1))
    plan = infer(memory, "Keep Friday free.", promise)
    clock.advance(days=2)
    (late,) = memory.recall("report")
    assert (late.status, late.overdue, "OVERDUE" in late.label) == ("active", True, True)
    kept = memory.fulfil(promise, source="human").claim
    assert (kept.fulfilled, kept.overdue, statuses(memory, promise, plan)) == (True, False, "expired stale")


def test_split_moves_claims_and_withdraws_what_mixed_them(memory, berlin):
    london = say(memory, "human", "London")
    commutes = infer(memory, "Sam commutes by air.", berlin, london, subject="Sam")
    english = infer(memory, "Sam speaks English.", london, subject="Sam")
    change = memory.split("Sam", into={"Sam Lee": [london]}, **HUMAN)
    assert statuses(memory, berlin, london, commutes, english) == "active active unsupported active"
    assert [memory.get(claim).subject for claim in (berlin, london, english)] == ["Sam", "Sam Lee", "Sam Lee"]
    assert "different identities" in memory.get(commutes).cause
    assert {claim.id for claim in change.affected} == {berlin.id, london.id, commutes.id, english.id}
    assert infer(memory, "Sam commutes by air.", berlin, london, subject="Sam").status == "unsupported"


def test_merge_moves_present_and_later_claims_into_conflict(memory, berlin):
    london = say(memory, "human", "London", subject="Samuel")
    memory.merge(["Samuel", "Sammy"], into="Sam", source="human")
    guess = say(memory, "model", "Paris", subject="sammy")
    assert statuses(memory, berlin, london, guess) == "disputed disputed defeated"
    assert {claim.subject for claim in memory.claims()} == {"Sam"}


def test_a_merged_name_stands_for_what_it_was_merged_into(memory, berlin):
    memory.merge("Samuel", into="Sam", source="human")
    memory.merge("Samuel", into="S. Lee", source="human")
    assert memory.get(berlin).subject == "S. Lee"
