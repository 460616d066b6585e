"""Who wins a conflict, by class, trust or ruling, and for how long."""

import pytest
from revision_words import HUMAN, MODEL, infer, rule_for, say, statuses, values

from prov_memory import Document, File


@pytest.mark.parametrize("source", ["human", "tool"])
def test_trust_settles_ask_and_rerun(memory, source):
    hr, rumour = say(memory, source, "Berlin", by="hr"), say(memory, source, "London", by="bob")
    memory.trust("HR", predicate="city", source="human")
    assert statuses(memory, hr, rumour) == "active defeated"
    assert "a trust rule" in memory.get(rumour).cause


def test_the_most_specific_trust_rule_applies_and_among_equals_the_latest(memory):
    claims = say(memory, "human", "Berlin", by="hr"), say(memory, "human", "London", by="bob")
    wins, loses = "active defeated", "defeated active"
    for rank, topic, expected in [
        (1, {}, wins),
        (-1, {"predicate": "city"}, loses),
        (1, {"subject": "Sam"}, wins),
        (-1, {"subject": "Sam", "predicate": "city"}, loses),
        (9, {"subject": "Sam"}, loses),
        (9, {"subject": "Kim", "predicate": "city"}, loses),
        (0, {"subject": "Sam", "predicate": "city"}, "disputed disputed"),
    ]:
        memory.trust("hr", rank=rank, source="human", **topic)
        assert statuses(memory, *claims) == expected


def test_no_rank_lets_a_model_win(memory):
    memory.trust("oracle", rank=100, source="human")
    ranked, plain = say(memory, "model", "Berlin", by="oracle"), say(memory, "model", "Paris")
    assert statuses(memory, ranked, plain) == "disputed disputed"
    assert statuses(memory, ranked, say(memory, "tool", "London")) == "defeated active"


def test_a_confirmed_guess_conflicts_as_ask_and_defends_with_its_confirmers_rank(memory):
    guess, seen = say(memory, "model", "Berlin"), say(memory, "tool", "London", by="crm")
    memory.confirm(guess, **HUMAN)
    assert [conflict.action for conflict in memory.conflicts()] == ["ask"]
    memory.trust("crm", source="human")
    assert statuses(memory, guess, seen) == "defeated active"
    memory.trust("alice", rank=5, source="human")
    assert statuses(memory, guess, seen) == "disputed disputed"


@pytest.mark.parametrize("source", ["tool", "human"])
def test_an_observation_never_defeats_a_direction(memory, source):
    memory.trust("watcher", source="human")
    direction = say(memory, "human", "Berlin", kind="direction")
    assert (
        statuses(memory, direction, say(memory, source, "London", kind="observation", by="watcher"))
        == "disputed disputed"
    )


def test_a_winner_that_goes_stale_only_disputes(memory, clock):
    guess, seen = say(memory, "model", "Berlin"), say(memory, "tool", "London", horizon=clock.ahead(hours=1))
    assert statuses(memory, guess, seen) == "defeated active"
    clock.advance(hours=2)
    assert statuses(memory, guess, seen) == "disputed disputed"


def test_a_disputed_winner_still_wins(memory):
    claims = say(memory, "human", "Berlin"), say(memory, "human", "London"), say(memory, "model", "Paris")
    assert statuses(memory, *claims) == "disputed disputed defeated"


def test_words_of_doubtful_authority_do_not_win(memory):
    claims = say(memory, "model", "Berlin"), say(memory, "relayed", "London", doubts="authority")
    assert statuses(memory, *claims) == "disputed disputed"


def test_a_winner_must_stand_without_its_loser(memory):
    memory.trust("audit", source="human")
    base = say(memory, "tool", "Berlin")
    drawn = say(memory, "tool", "London", by="audit", derived_from=base)
    assert statuses(memory, base, drawn) == "disputed disputed"
    say(memory, "tool", "London", by="audit", evidence=Document("passport"))
    assert statuses(memory, base, drawn) == "defeated active"


def test_a_ruling_for_a_claim_that_rests_on_its_loser_settles_nothing_and_can_be_turned(memory):
    base, guess = say(memory, "relayed", "Berlin"), say(memory, "model", "Paris")
    drawn = say(memory, "relayed", "London", derived_from=base)
    rule_for(memory, drawn)
    assert statuses(memory, base, drawn, guess) == "disputed disputed defeated"
    rule_for(memory, base)
    assert statuses(memory, base, drawn, guess) == "active defeated defeated"


def test_a_cycle_of_defeats_is_a_dispute_and_no_shelter_for_a_guess(memory):
    memory.trust("boss", source="human")
    left, right = (memory.remember(text, source="relayed") for text in ("Left.", "Right."))
    guess = memory.remember("Neither.", source="model", contradicts=left)
    against_right = memory.remember("Not right.", source="relayed", by="boss", derived_from=left, contradicts=right)
    assert statuses(memory, left, right, against_right) == "active defeated active"
    against_left = memory.remember("Not left.", source="relayed", by="boss", derived_from=right, contradicts=left)
    assert statuses(memory, left, right, against_left, against_right) == "disputed disputed disputed disputed"
    assert statuses(memory, guess) == "defeated"


def test_a_loser_is_reconsidered_when_its_winner_falls_or_ends(memory, clock):
    guess = say(memory, "model", "Berlin")
    memory.retract(say(memory, "human", "London"), **HUMAN)
    assert statuses(memory, guess) == "active"
    say(memory, "human", "Paris", valid_until=clock.ahead(days=1))
    assert statuses(memory, guess) == "defeated"
    clock.advance(days=2)
    assert statuses(memory, guess) == "active"


def test_a_loser_whose_time_ends_stays_out_of_the_past_while_its_winner_stands(memory, clock):
    guess, winner = say(memory, "model", "Berlin", valid_until=clock.ahead(days=2)), say(memory, "human", "London")
    then = clock.ahead(days=1)
    clock.advance(days=3)
    assert (statuses(memory, guess), values(memory, at=then)) == ("expired", ["London"])
    memory.retract(winner, **HUMAN)
    assert values(memory, at=then) == ["Berlin"]


def test_a_ruling_holds_until_the_loser_has_new_evidence(memory):
    kept, lost = say(memory, "human", "Berlin"), say(memory, "tool", "London")
    rule_for(memory, kept)
    assert say(memory, "tool", "London").id == lost.id
    assert statuses(memory, kept, lost) == "active defeated"
    say(memory, "tool", "London", evidence=Document("doc:London", quote="moved to London"))
    assert statuses(memory, kept, lost) == "disputed disputed"


def test_a_source_that_was_under_the_loser_all_along_is_not_new(memory):
    root = memory.remember("Sam's post goes to London.", source="tool", evidence=Document("post"))
    middle = say(memory, "tool", "London", subject="Sam's desk", derived_from=root)
    lost, kept = say(memory, "tool", "London", derived_from=middle), say(memory, "human", "Berlin")
    rule_for(memory, kept)
    memory.supersede(middle, "The desk is gone.", **HUMAN)
    say(memory, "tool", "London", derived_from=root)
    assert statuses(memory, kept, lost) == "active defeated"


def test_a_ruling_falls_when_the_winners_evidence_moves(memory, tmp_path):
    (tmp_path / "city.txt").write_text("Berlin")
    kept, lost = say(memory, "tool", "Berlin", evidence=File("city.txt")), say(memory, "human", "London")
    rule_for(memory, kept)
    (tmp_path / "city.txt").write_text("Somewhere else")
    memory.check(everything=True)
    assert statuses(memory, kept, lost) == "disputed disputed"


def test_a_ruling_outranks_class_and_holds_for_a_stale_winner(memory, clock):
    seen = say(memory, "tool", "London", horizon=clock.ahead(hours=1))
    guess = say(memory, "model", "Berlin", horizon=clock.ahead(hours=1))
    clock.advance(hours=2)
    rule_for(memory, guess)
    assert statuses(memory, guess, seen) == "stale defeated"


def test_a_ruling_covers_only_the_rivals_of_its_time(memory):
    kept, lost = say(memory, "human", "Berlin"), say(memory, "human", "London")
    rule_for(memory, kept)
    assert statuses(memory, kept, lost, say(memory, "human", "Paris")) == "disputed defeated disputed"


def test_a_rejected_guess_cannot_come_back_in_other_words_or_on_other_guesses(memory):
    kept, _ = say(memory, "model", "Berlin"), say(memory, "model", "London")
    rule_for(memory, kept)
    reworded = say(memory, "model", "London", text="London it is.")
    dressed = say(memory, "model", "London", text="So, London.", derived_from=infer(memory, "Sam likes rain."))
    assert statuses(memory, kept, reworded, dressed) == "active defeated defeated"
    grounded = say(memory, "model", "London", text="The lease says London.", evidence=Document("lease"))
    assert statuses(memory, kept, grounded) == "disputed disputed"


def test_a_model_may_rule_between_its_own_guesses(memory):
    kept, lost = say(memory, "model", "Berlin"), say(memory, "model", "London")
    assert rule_for(memory, kept, **MODEL).applied
    assert statuses(memory, kept, lost) == "active defeated"
