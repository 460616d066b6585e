"""What conflicts, and what the class table makes of it."""

import subprocess
from itertools import permutations

import pytest
from revision_words import HUMAN, rule_for, say, statuses, values

from prov_memory import File


def test_berlin_against_london(memory):
    berlin = say(memory, "human", "Berlin")
    london = say(memory.scoped("default", principal="bob", agent="planner"), "human", "London")

    (conflict,) = memory.conflicts()
    assert [claim.id for claim in conflict.claims] == [berlin.id, london.id]
    assert conflict.action == "ask"
    assert conflict.question == (
        'Which is right: "Sam lives in Berlin." (human, alice) or "Sam lives in London." (human, bob)?'
    )
    (line,) = str(memory.recall("Berlin")).splitlines()
    assert f'DISPUTED: it conflicts with human claim {london.id} "Sam lives in London."; ask the person' in line

    change = memory.resolve(conflict, keep=london, source="human", reason="Sam moved in May")
    assert (change.claim.id, [claim.id for claim in change.affected]) == (london.id, [berlin.id])
    assert values(memory) == ["London"]
    assert not memory.conflicts()
    loser = memory.get(berlin)
    assert (loser.status, loser.by, loser.source) == ("defeated", "alice", "human")
    assert loser.cause.endswith('alice ruled so, saying "Sam moved in May"')


@pytest.mark.parametrize("other", ["human", "relayed", "tool"])
@pytest.mark.parametrize("guess_first", [True, False])
def test_a_guess_is_defeated_whichever_came_first(memory, other, guess_first):
    claims = {source: say(memory, source, source) for source in (("model", other) if guess_first else (other, "model"))}
    assert statuses(memory, claims["model"], claims[other]) == "defeated active"
    guess = memory.get(claims["model"])
    assert guess.action == "drop"
    assert claims[other].id in guess.cause and "a guess gives way" in guess.cause
    assert not memory.conflicts()


@pytest.mark.parametrize(
    ("first", "second", "action"),
    [
        ("model", "model", "drop"),
        ("tool", "tool", "rerun"),
        ("human", "human", "ask"),
        ("relayed", "relayed", "ask"),
        *((*pair, "ask") for pair in permutations(("human", "relayed", "tool"), 2)),
    ],
)
def test_otherwise_both_are_disputed_however_recent(memory, clock, first, second, action):
    older = say(memory, first, "Berlin")
    clock.advance(days=400)
    assert statuses(memory, older, say(memory, second, "London")) == "disputed disputed"
    assert [conflict.action for conflict in memory.conflicts()] == [action]


def test_a_rerun_names_what_to_run(memory):
    say(memory, "tool", "Berlin"), say(memory, "tool", "London")
    assert memory.conflicts()[0].question.startswith("Run or read doc:Berlin and doc:London again")


def test_a_conflict_has_the_action_of_its_strongest_member(memory):
    say(memory, "tool", "Berlin"), say(memory, "tool", "London"), say(memory, "relayed", "Paris")
    (conflict,) = memory.conflicts()
    assert (len(conflict.claims), conflict.action) == (3, "ask")


def test_contradicts_needs_no_triple(memory):
    green = memory.remember("The build is green.", source="human")
    red = memory.remember("The build is red.", source="relayed", contradicts=green)
    guess = memory.remember("There is no build.", source="model", contradicts=[green])
    assert statuses(memory, green, red, guess) == "disputed disputed defeated"


def test_names_match_across_case_and_spacing(memory):
    first = say(memory, "human", "Berlin", subject="Sam  Lee", predicate="Lives In")
    assert (
        statuses(memory, first, say(memory, "human", "London", subject=" sam lee", predicate="lives  in"))
        == "disputed disputed"
    )


@pytest.mark.parametrize(("one", "other"), [(30, 30.0), (30, "30"), ("New York", "new  york")])
def test_one_value_in_two_spellings_is_no_conflict(memory, one, other):
    assert statuses(memory, say(memory, "human", one), say(memory, "tool", other)) == "active active"


def test_claims_that_only_share_a_name_stay_active(memory):
    """Field case 6."""
    uses = memory.remember("api uses Redis", source="human", subject="api", predicate="uses", value="Redis")
    port = memory.remember("Redis uses port 6379", source="human", subject="Redis", predicate="uses", value="port 6379")
    assert statuses(memory, uses, port) == "active active"


def test_many_dissolves_conflicts_and_a_later_declaration_brings_them_back(memory):
    claims = say(memory, "human", "Berlin"), say(memory, "human", "London"), say(memory, "model", "Paris")
    assert len(memory.declare("City", many=True, source="human").affected) == 3
    assert statuses(memory, *claims) == "active active active"
    assert not memory.conflicts()
    memory.declare("city", source="human")
    assert statuses(memory, *claims) == "disputed disputed defeated"


@pytest.mark.parametrize(("starts", "expected"), [("2030-01-01", "active active"), ("2029-12-31", "disputed disputed")])
def test_validity_must_overlap_and_the_end_is_not_included(memory, starts, expected):
    first = say(memory, "human", "Berlin", valid_until="2030-01-01")
    assert statuses(memory, first, say(memory, "human", "London", valid_from=starts)) == expected


@pytest.mark.parametrize(
    ("source", "general", "context", "expected"),
    [
        ("human", "summer", "Summer", "disputed disputed"),
        ("human", "winter", "summer", "active active"),
        ("human", None, "summer", "active active"),
        ("model", None, "summer", "active defeated"),
    ],
)
def test_a_context_is_an_exception_unless_it_is_a_guess(memory, source, general, context, expected):
    rule = say(memory, "human", "Berlin", context=general)
    assert statuses(memory, rule, say(memory, source, "Nice", context=context)) == expected


def test_a_guess_is_no_exception_to_a_confirmed_guess(memory):
    general, exception = say(memory, "model", "Berlin"), say(memory, "model", "Nice", context="summer")
    assert statuses(memory, general, exception) == "active active"
    memory.confirm(general, **HUMAN)
    assert statuses(memory, general, exception) == "disputed disputed"


def test_tool_claims_from_different_branches_do_not_conflict(memory, tmp_path):
    def seen_on(branch, city):
        for command in (["checkout", "-q", "-b", branch], ["commit", "-q", "--allow-empty", "-m", branch]):
            subprocess.run(["git", "-c", "user.name=a", "-c", "user.email=a@example.org", *command], check=True)
        (tmp_path / "city.txt").write_text(city)
        return say(memory, "tool", city, evidence=File("city.txt"))

    subprocess.run(["git", "init", "-q"], check=True)
    assert statuses(memory, seen_on("one", "Berlin"), seen_on("two", "London")) == "active active"


def test_conflicts_and_rules_are_per_scope(memory):
    other = memory.scoped("other", reads=["default"])
    other.declare("city", many=True, source="human")
    here, there = say(memory, "model", "Berlin"), say(other, "human", "London")
    assert statuses(other, here, there) == "active active"
    assert say(memory, "model", "Paris").status == "disputed"


def test_a_conflict_keeps_its_id_as_members_come_and_go(memory):
    berlin, _ = say(memory, "human", "Berlin"), say(memory, "human", "London")
    (before,) = memory.conflicts()
    paris = say(memory, "human", "Paris")
    memory.retract(berlin, **HUMAN)
    assert [conflict.id for conflict in memory.conflicts()] == [before.id]
    rule_for(memory, paris)
    assert values(memory) == ["Paris"]
