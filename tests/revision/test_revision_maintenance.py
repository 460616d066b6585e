"""Truth maintenance: what happens to the claims that rest on another."""

from revision_words import HUMAN, infer, say, statuses

from prov_memory import ALL_SCOPES, Horizon


def facts(memory, *texts):
    return [memory.remember(text, source="human") for text in texts]


def test_a_justification_needs_all_its_premises_and_a_claim_any_justification(memory):
    a, b, c = facts(memory, "A.", "B.", "C.")
    drawn = infer(memory, "So.", a, b)
    assert infer(memory, "So.", c).id == drawn.id
    memory.retract(a, **HUMAN)
    assert statuses(memory, drawn) == "active"
    memory.retract(c, **HUMAN)
    assert (statuses(memory, drawn), memory.get(drawn).cause) == ("unsupported", f"its premise {a.id} is retracted")


def test_one_fresh_justification_keeps_a_claim_active(memory):
    a, b = facts(memory, "A.", "B.")
    drawn = infer(memory, "So.", a)
    memory.supersede(a, "No longer A.", **HUMAN)
    assert statuses(memory, drawn) == "stale"
    assert infer(memory, "So.", b).status == "active"


def test_a_dispute_makes_dependents_stale_and_a_defeat_unsupported(memory):
    guess = say(memory, "model", "Berlin")
    near = infer(memory, "Sam speaks German.", guess)
    far = infer(memory, "Write in German.", near)
    say(memory, "model", "Paris")
    assert statuses(memory, near, far) == "stale stale"
    say(memory, "human", "London")
    assert statuses(memory, near, far) == "unsupported unsupported"


def test_a_superseded_premise_supports_only_while_it_has_support(memory):
    (root,) = facts(memory, "Root.")
    middle = infer(memory, "Middle.", root)
    leaf = infer(memory, "Leaf.", middle)
    memory.supersede(middle, "No longer.", **HUMAN)
    memory.retract(root, **HUMAN)
    assert statuses(memory, middle, leaf) == "superseded unsupported"


def test_claims_that_only_support_each_other_fall_and_revive_together(memory):
    (root,) = facts(memory, "Root.")
    hen = infer(memory, "Hen.", root)
    egg = infer(memory, "Egg.", hen)
    infer(memory, "Hen.", egg)
    retraction = memory.retract(root, **HUMAN)
    assert statuses(memory, hen, egg) == "unsupported unsupported"
    assert [claim.id for claim in retraction.affected] == [hen.id, egg.id]
    memory.revert(retraction, **HUMAN)
    assert statuses(memory, hen, egg) == "active active"


def test_saying_it_again_revives_nothing(memory):
    (root,) = facts(memory, "Root.")
    drawn = infer(memory, "So.", root)
    memory.retract(root, **HUMAN)
    assert facts(memory, "Root.")[0].id != root.id
    assert (infer(memory, "So.").id, statuses(memory, drawn)) == (drawn.id, "unsupported")


def test_a_change_reaches_every_scope_but_lists_only_what_the_handle_sees(memory):
    (root,) = facts(memory, "Root.")
    private = memory.scoped("private", reads=ALL_SCOPES)
    here, there = infer(memory, "Here.", root), infer(private, "There.", root)
    assert [claim.id for claim in memory.retract(root, **HUMAN).affected] == [here.id]
    assert statuses(private, there) == "unsupported"


def test_a_passed_horizon_makes_a_claim_stale_with_the_cause(memory, clock):
    """Field case 7."""
    red = memory.remember("The build is red", source="human", horizon=Horizon(until="2026-01-01T12:00Z"))
    wait = infer(memory, "Hold the release.", red)
    clock.advance(days=1)
    (found,) = memory.recall("build")
    assert "STALE: its horizon passed on 2026-01-01 12:00Z" in str(found)
    assert memory.get(wait).cause == f"its premise {red.id} is stale"
    assert memory.get(red, as_of="2026-01-01T11:59Z").status == "active"


def test_a_model_cannot_outlast_its_horizon_by_repeating_itself(memory, clock):
    guess = infer(memory, "The build is red.", horizon=clock.ahead(hours=1))
    clock.advance(hours=2)
    infer(memory, "The build is red.", horizon=clock.ahead(hours=1))
    infer(memory, "The build is red.", *facts(memory, "A."))
    assert statuses(memory, guess) == "stale"
