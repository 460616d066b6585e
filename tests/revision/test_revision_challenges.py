"""No verb or rule is a way round the class."""

import pytest
from revision_words import HUMAN, MODEL, RELAYED, TOOL, infer, refused, rule_for, say, statuses

from prov_memory import Document, Message

SEEN = {"evidence": Document("crm")}
ON_A_CLAIM = {
    "correct": lambda memory, claim, who: memory.correct(claim, "Bern.", value="Bern", **SEEN | who),
    "supersede": lambda memory, claim, who: memory.supersede(claim, "Bern.", value="Bern", **SEEN | who),
    "retract": lambda memory, claim, who: memory.retract(claim, **who),
    "narrow": lambda memory, claim, who: memory.narrow(claim, context="summer", **who),
    "fulfil": lambda memory, claim, who: memory.fulfil(claim, **who),
    "split": lambda memory, claim, who: memory.split("Sam", {"Sam Lee": claim}, **who),
    "outdated": lambda memory, claim, who: memory.feedback(claim, "outdated", **who),
    "refile": lambda memory, claim, who: memory.feedback(claim, "wrong_scope", scope="other", **who),
}
RULES = {
    "trust": lambda memory, who: memory.trust("coder", **who),
    "changes": lambda memory, who: memory.declare("city", changes=True, **who),
    "merge": lambda memory, who: memory.merge("Kim", "Sam", **who),
}
CITING = RELAYED | {"evidence": Message("That is wrong, drop it.")}


@pytest.mark.parametrize("verb", ON_A_CLAIM)
def test_only_the_person_or_their_cited_message_touches_a_human_claim(memory, verb):
    claim = say(memory, "human", "Berlin", kind="commitment")
    for who in (MODEL, TOOL, RELAYED):
        change = ON_A_CLAIM[verb](memory, claim, who)
        assert not change.applied and not change.affected
        assert f"kept as a challenge for review: {change.objection}" in str(change)
    (same,) = memory.claims()
    assert (same.status, same.subject, same.context, same.valid_until) == ("active", "Sam", None, None)
    assert "challenged by coder, alice" in same.label
    assert memory.scopes() == ["default"]
    assert ON_A_CLAIM[verb](memory, claim, CITING).applied


@pytest.mark.parametrize(
    ("who", "may_end"),
    [(MODEL, "model"), (TOOL, "tool model"), (RELAYED, "relayed tool model"), (HUMAN, "human relayed tool model")],
)
def test_who_may_end_whose_claim(memory, who, may_end):
    claims = [say(memory, source, "Berlin") for source in ("human", "relayed", "tool", "model")]
    assert " ".join(claim.source for claim in claims if memory.retract(claim, **who).applied) == may_end


def test_a_relay_may_cite_a_human_claim_but_not_the_one_that_it_ends(memory):
    claim, order = say(memory, "human", "Berlin"), memory.remember("Forget Berlin.", source="human")
    assert not memory.retract(claim, derived_from=claim, **RELAYED).applied
    assert memory.retract(claim, derived_from=order, **RELAYED).applied


@pytest.mark.parametrize("rule", RULES)
def test_rules_need_a_persons_standing(memory, rule):
    assert [RULES[rule](memory, who).applied for who in (MODEL, TOOL, RELAYED, CITING)] == [False, False, False, True]


def test_a_tool_cannot_borrow_a_rank_by_merging(memory):
    memory.trust("crm", subject="Kim", **HUMAN)
    claims = say(memory, "human", "Berlin"), say(memory, "tool", "London", by="crm")
    memory.merge("Kim", "Sam", **TOOL)
    assert statuses(memory, *claims) == "disputed disputed"


def test_a_tool_may_declare_many_unless_a_person_has_settled_otherwise(memory):
    assert [memory.declare("pet", many=True, **who).applied for who in (MODEL, TOOL)] == [False, True]
    memory.declare("plan", changes=True, **HUMAN)
    assert not memory.declare("plan", many=True, **TOOL).applied
    kept, lost = say(memory, "human", "Berlin"), say(memory, "tool", "London")
    rule_for(memory, kept)
    assert not memory.declare("city", many=True, **TOOL).applied
    assert statuses(memory, lost) == "defeated"


def test_a_model_cannot_confirm_or_revert_even_its_own(memory):
    guess = say(memory, "model", "Berlin")
    assert memory.confirm(guess, **MODEL).claim.confirmed_by == ()
    assert not memory.revert(memory.retract(guess, **MODEL), **MODEL).applied
    assert statuses(memory, guess) == "retracted"


def test_a_model_cannot_revive_a_defeated_guess(memory):
    guess, _ = say(memory, "model", "Berlin"), say(memory, "tool", "London")
    assert not memory.revert(memory.history(guess)[-1], **MODEL).applied
    assert not memory.narrow(guess, valid_until="2030-01-01", **MODEL).applied
    assert not memory.split("Sam", {"Sam Lee": guess}, **MODEL).applied
    assert say(memory, "model", "Berlin", evidence=Document("lease")).id == guess.id
    assert statuses(memory, guess) == "defeated"


def test_a_model_cannot_move_through_a_premise_what_it_cannot_move_itself(memory):
    premise = infer(memory, "Sam likes techno.", subject="Sam")
    confirmed = infer(memory, "Sam goes out late.", premise, subject="Sam")
    confirmation = memory.confirm(confirmed, **HUMAN)
    assert not memory.split("Sam", {"Sam Lee": premise}, **MODEL).applied
    memory.revert(confirmation, **HUMAN)
    say(memory, "human", "London")
    defeated = say(memory, "model", "Berlin", derived_from=premise)
    assert not memory.split("Sam", {"Sam Lee": premise}, **MODEL).applied
    assert statuses(memory, defeated) == "defeated"


def test_a_model_cannot_turn_a_confirmed_guess_against_a_person(memory):
    order, guess = memory.remember("Never deploy on Friday.", source="human"), say(memory, "model", "Berlin")
    memory.confirm(guess, **HUMAN)
    assert not memory.retract(guess, **MODEL).applied
    with refused(memory, "a claim of its own"):
        say(memory, "model", "Berlin", contradicts=order)


@pytest.mark.parametrize("who", [MODEL, TOOL])
def test_only_a_person_keeps_a_guess_over_another_class(memory, clock, who):
    seen, guess = say(memory, "tool", "London", horizon=clock.ahead(hours=1)), say(memory, "model", "Berlin")
    clock.advance(hours=2)
    assert not rule_for(memory, guess, **who).applied
    assert statuses(memory, seen, guess) == "disputed disputed"


def test_a_tool_cannot_undo_what_a_person_did(memory):
    seen, other = say(memory, "tool", "Berlin", by="crm"), say(memory, "tool", "London")
    rule, queued = memory.trust("crm", **HUMAN), memory.feedback(seen, "not_relevant", **HUMAN)
    for change in (memory.history(other)[-1], rule, queued):
        assert not memory.revert(change, **TOOL).applied
    assert statuses(memory, seen, other) == "active defeated"


def test_a_tool_cannot_restore_its_retraction_of_what_a_person_has_since_confirmed(memory):
    seen = say(memory, "tool", "Berlin")
    undo = memory.revert(memory.retract(seen, **TOOL), **TOOL)
    memory.confirm(seen, **HUMAN)
    assert not memory.revert(undo, **TOOL).applied
    assert statuses(memory, seen) == "active"


def test_a_relay_must_cite_to_undo_a_human_claims_win(memory):
    guess, _ = say(memory, "model", "Berlin"), say(memory, "human", "London")
    defeat = memory.history(guess)[-1]
    assert [memory.revert(defeat, **who).applied for who in (RELAYED, CITING)] == [False, True]


def test_challenges_are_listed_until_somebody_acts(memory):
    claim = say(memory, "human", "Berlin")
    first = memory.correct(claim, "Sam lives in Bern.", **MODEL)
    assert len(memory.sparql("challenges")) == 1
    assert "proposed: Sam lives in Bern." in memory.history(claim)[-1].reason
    memory.revert(first, **HUMAN)
    assert not memory.sparql("challenges")
    memory.retract(claim, **MODEL)
    assert memory.confirm(claim, **HUMAN).claim.challenged_by == ()
    assert not memory.sparql("challenges")
