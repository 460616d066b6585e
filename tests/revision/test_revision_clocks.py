"""The two clocks, a claim's history and the store's changes."""

from datetime import timedelta

import pytest
from revision_words import HUMAN, infer, say, values


@pytest.fixture
def career(memory, clock):
    """Field case 5: employer A, superseded by B, then by C. The store hears of each move late."""
    jobs = [say(memory, "human", "A", text="Sam works at A.", predicate="employer", valid_from="2020-01-01")]
    for employer, since, reason in (("B", "2022-01-01", "a better offer"), ("C", "2024-01-01", "B closed")):
        clock.advance(days=1)
        move = {"value": employer, "valid_from": since, "source": "human", "reason": reason}
        jobs.append(memory.supersede(jobs[-1], f"Sam works at {employer}.", **move).claim)
    return jobs


def test_at_asks_what_was_true_and_as_of_what_was_believed(memory, career):
    first, second, _ = (job.recorded_at for job in career)
    assert values(memory) == ["C"]
    assert [values(memory, at=f"{year}-06-01") for year in (2019, 2021, 2023)] == [[], ["A"], ["B"]]
    assert [values(memory, as_of=moment) for moment in ("2025-01-01", first, second)] == [[], ["A"], ["B"]]
    assert [values(memory, at="2025-01-01", as_of=moment) for moment in (first, second)] == [["A"], ["B"]]
    assert values(memory, at="2021-01-01", as_of=second) == ["A"]


def test_history_gives_the_whole_chain_with_who_and_why(memory, career):
    trails = [[(e.claim.value, e.verb, e.by, e.reason, e.status) for e in memory.history(job)] for job in career]
    assert trails == 3 * [
        [
            ("A", "remember", "alice", None, "active"),
            ("B", "remember", "alice", None, "active"),
            ("A", "supersede", "alice", "a better offer", "superseded"),
            ("C", "remember", "alice", None, "active"),
            ("B", "supersede", "alice", "B closed", "superseded"),
        ]
    ]


def test_history_tells_what_premises_and_rivals_did(memory):
    premise = memory.remember("Sam likes techno.", source="human")
    guess = say(memory, "model", "Berlin", derived_from=premise)
    memory.revert(memory.retract(premise, **HUMAN), **HUMAN)
    winner = say(memory, "tool", "London")
    trail = memory.history(guess)
    assert [event.status for event in trail] == ["active", "unsupported", "active", "defeated"]
    assert (trail[1].id, trail[1].reason) == (None, f"its premise {premise.id} is retracted")
    assert trail[3].id and winner.id in trail[3].reason


def test_a_corrected_claim_is_recalled_only_as_of_before(memory):
    berlin = say(memory, "human", "Berlin", valid_from="2020-01-01")
    change = memory.correct(berlin, "Bern.", value="Bern", **HUMAN)
    assert values(memory, as_of=change.recorded_at - timedelta(microseconds=1)) == ["Berlin"]
    assert values(memory, as_of=change.recorded_at) == values(memory, at="2021-01-01") == ["Bern"]


def test_a_change_is_later_than_the_last_even_if_the_clock_went_back(memory, clock):
    berlin = say(memory, "human", "Berlin")
    clock.advance(days=-30)
    assert memory.retract(berlin, **HUMAN).recorded_at > berlin.recorded_at
    assert values(memory, as_of=berlin.recorded_at) == ["Berlin"]


def test_changes_come_in_order_and_can_be_resumed(memory):
    berlin = say(memory, "human", "Berlin")
    german = infer(memory, "Sam speaks German.", berlin)
    say(memory.scoped("other"), "human", "Paris")
    retraction = memory.retract(berlin, **HUMAN)
    _, second, last = memory.changes()
    assert (second.verb, second.source, second.claim.id) == ("remember", "model", german.id)
    assert last == retraction
    for after in (second, second.id, second.recorded_at):
        assert list(memory.changes(after=after)) == [retraction]
    assert not list(memory.changes(after=last))
