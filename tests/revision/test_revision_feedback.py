"""Feedback applies the verb that fits, or queues the claim."""

import pytest
from revision_words import HUMAN, infer, refused, say, statuses

from prov_memory import ALL_SCOPES, Horizon

BERN = {"text": "Sam lives in Bern.", "value": "Bern"}


@pytest.mark.parametrize(
    ("problem", "remedy", "verb", "status", "field", "becomes"),
    [
        ("wrong_person", {"subject": "Kim"}, "split", "active", "subject", "Kim"),
        ("outdated", BERN, "supersede", "superseded", "value", "Bern"),
        ("outdated", {}, "narrow", "expired", "value", "Berlin"),
        ("misread_source", BERN, "correct", "corrected", "value", "Bern"),
        ("misread_source", {}, "retract", "retracted", "value", "Berlin"),
        ("missing_context", {"context": "summer"}, "narrow", "active", "context", "summer"),
        ("unsupported", {}, "retract", "retracted", "value", "Berlin"),
    ],
)
def test_the_fitting_verb_follows(memory, problem, remedy, verb, status, field, becomes):
    claim = say(memory, "relayed", "Berlin")
    change = memory.feedback(claim, problem, source="human", **remedy)
    assert (change.applied, change.verb, change.reason) == (True, verb, problem.replace("_", " "))
    assert statuses(memory, claim) == status
    assert getattr(list(memory.claims())[-1], field) == becomes


@pytest.mark.parametrize("problem", ["wrong_person", "missing_context", "wrong_scope", "not_relevant"])
def test_with_no_remedy_the_claim_is_queued(memory, problem):
    change = memory.feedback(say(memory, "relayed", "Berlin"), problem, source="human")
    assert (change.applied, change.claim.status, change.claim.challenged_by) == (False, "active", ("alice",))
    assert len(memory.sparql("challenges")) == 1


@pytest.mark.parametrize("period", [{}, {"valid_until": "2030-01-01"}])
def test_filing_again_keeps_class_author_doubts_grounds_and_date(memory, clock, period):
    memory = memory.scoped("default", reads=ALL_SCOPES)
    seen = say(memory, "tool", "Berlin", doubts="single_event")
    guess = infer(memory, "Sam probably speaks German.", seen, by="linguist", **period)
    clock.advance(days=9)
    filed = memory.feedback(guess, "wrong_scope", scope="people", **HUMAN).claim
    assert (filed.scope, filed.source, filed.by, filed.derived_from) == ("people", "model", "linguist", (seen.id,))
    assert (set(filed.doubts), filed.observed_at) == (set(guess.doubts), guess.recorded_at)
    assert statuses(memory, guess, filed) == "retracted active"


def test_filing_again_keeps_the_conditions_that_repeats_added(memory):
    for condition in ("he stays", "the lease holds"):
        claim = memory.remember("Sam is in Berlin.", source="human", horizon=Horizon(condition=condition))
    filed = memory.scoped("default", reads=ALL_SCOPES).feedback(claim, "wrong_scope", scope="people", **HUMAN).claim
    assert filed.horizon.condition == claim.horizon.condition == "he stays; the lease holds"


def test_filing_again_does_not_wash_a_defeat(memory):
    guess, _ = say(memory, "model", "Berlin"), say(memory, "human", "London")
    with refused(memory, "is defeated"):
        memory.feedback(guess, "wrong_scope", scope="other", **HUMAN)
