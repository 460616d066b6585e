"""Undoing verbs, rules, reverts and automatic outcomes."""

import pytest
from revision_words import HUMAN, infer, rule_for, say, statuses

from prov_memory import Document

VERBS = {
    "correct": lambda memory, claim: memory.correct(claim, "Bern.", value="Bern", **HUMAN),
    "supersede": lambda memory, claim: memory.supersede(claim, "Bern.", value="Bern", **HUMAN),
    "retract": lambda memory, claim: memory.retract(claim, **HUMAN),
    "narrow": lambda memory, claim: memory.narrow(claim, valid_until="2031-01-01", context="summer", **HUMAN),
    "confirm": lambda memory, claim: memory.confirm(claim, **HUMAN),
    "fulfil": lambda memory, claim: memory.fulfil(claim, **HUMAN),
    "split": lambda memory, claim: memory.split("Sam", {"Sam Lee": claim}, **HUMAN),
    "merge": lambda memory, claim: memory.merge("Sam", "Samuel", **HUMAN),
    "resolve": rule_for,
    "declare": lambda memory, claim: memory.declare("city", many=True, **HUMAN),
    "trust": lambda memory, claim: memory.trust("bob", **HUMAN),
    "feedback": lambda memory, claim: memory.feedback(claim, "not_relevant", **HUMAN),
    "refile": lambda memory, claim: memory.feedback(claim, "wrong_scope", scope="other", **HUMAN),
}


@pytest.mark.parametrize("verb", VERBS)
def test_a_verb_can_be_reverted_and_so_can_the_revert(memory, verb):
    def believed():
        live = (claim for claim in memory.claims() if claim.status.is_live)
        return [(c.id, c.status, c.subject, c.context, c.valid_until, c.confirmed_by, c.challenged_by) for c in live]

    berlin = say(memory, "human", "Berlin", kind="commitment")
    say(memory, "human", "London", by="bob"), infer(memory, "Sam speaks German.", berlin)
    before, change = believed(), VERBS[verb](memory, berlin)
    after = believed()
    assert after != before
    undo = memory.revert(change, **HUMAN)
    assert believed() == before
    memory.revert(undo.id, **HUMAN)
    assert believed() == after


def test_reverting_a_correction_retracts_the_replacement(memory):
    berlin = say(memory, "human", "Berlin")
    change = memory.correct(berlin, "Bern.", value="Bern", **HUMAN)
    memory.revert(change, **HUMAN)
    assert statuses(memory, berlin, change.claim) == "active retracted"


def test_a_verb_stays_undone_while_any_revert_of_it_stands(memory):
    berlin = say(memory, "human", "Berlin")
    retraction = memory.retract(berlin, **HUMAN)
    restored = memory.revert(memory.revert(retraction, **HUMAN), **HUMAN)
    second = memory.revert(retraction, **HUMAN)
    memory.revert(restored, **HUMAN)
    memory.revert(second, **HUMAN)
    assert statuses(memory, berlin) == "active"


def test_a_restored_verb_keeps_its_place_among_later_ones(memory):
    berlin = say(memory, "human", "Berlin")
    first = memory.split("Sam", {"Sam Lee": berlin}, **HUMAN)
    memory.split("Sam Lee", {"Sam Lee Jr": berlin}, **HUMAN)
    memory.revert(memory.revert(first, **HUMAN), **HUMAN)
    assert memory.get(berlin).subject == "Sam Lee Jr"


def test_merges_that_reverts_close_into_a_ring_still_make_one_subject(memory):
    claims = say(memory, "human", "Berlin"), say(memory, "human", "London", subject="Samuel")
    undo = memory.revert(memory.merge("Sam", "Samuel", **HUMAN), **HUMAN)
    memory.merge("Samuel", "Sam", **HUMAN)
    memory.revert(undo, **HUMAN)
    assert statuses(memory, *claims) == "disputed disputed"


def test_reverting_a_defeat_spares_the_loser_until_a_rival_has_new_evidence(memory):
    guess, seen, said = say(memory, "model", "Berlin"), say(memory, "tool", "London"), say(memory, "human", "London")
    memory.revert(memory.history(guess)[-1], **HUMAN)
    assert statuses(memory, guess, seen, said) == "disputed disputed disputed"
    say(memory, "tool", "London", evidence=Document("lease"))
    assert statuses(memory, guess, seen, said) == "defeated active active"


def test_reverting_one_claims_defeat_leaves_the_others(memory):
    berlin, paris = say(memory, "model", "Berlin"), say(memory, "model", "Paris")
    say(memory, "tool", "London")
    memory.revert(memory.history(berlin)[-1].id, **HUMAN)
    assert statuses(memory, berlin, paris) == "disputed defeated"


def test_reverting_an_automatic_supersession_makes_a_dispute(memory):
    memory.declare("city", changes=True, source="human")
    berlin, london = say(memory, "human", "Berlin"), say(memory, "human", "London")
    undo = memory.revert(list(memory.changes())[-1], **HUMAN)
    assert statuses(memory, berlin, london) == "disputed disputed"
    memory.revert(undo, **HUMAN)
    assert statuses(memory, berlin, london) == "superseded active"
