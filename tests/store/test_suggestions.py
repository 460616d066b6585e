from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from prov_memory import Memory
from prov_memory.errors import InvalidInputError
from prov_memory.recall import suggestions as suggesting
from prov_memory.text.revisions import read, revision, topics

OLD, NEW = "The API listens on 8080.", "The API listens on 9090."


def suggested(memory):
    with memory._session.reading() as reader:
        return [(older.claim.text, newer.claim.text, what) for older, newer, what in suggesting.suggestions(reader)]


def note(memory, *texts, **fields):
    return [memory.remember(text, **{"source": "human"} | fields) for text in texts]


@pytest.mark.any_ledger
@pytest.mark.parametrize(
    ("older", "newer", "difference"),
    [
        (OLD, "I think the API is listening on port 9090", "8080 or 9090"),
        ("Logs are kept for ninety days.", "We retain logs for 2 weeks.", "ninety days or 2 weeks"),
        ("The app needs Python 3.1.", "The app requires Python 3.10.", "3.1 or 3.10"),
        ("The launch is on 2027-02-10.", "Launch is scheduled for 17 February.", "2027-02-10 or 17 February"),
        ("Standup is at 9:30.", "The standup is at 9:30pm. The retro is at 4. Standup is at 10.", "9:30 or 10"),
        ("Bins are collected on Tuesday.", "The bins get collected on Thursdays.", "Tuesday or Thursdays"),
        ("Load tests run against CI on Tuesdays.", "Load tests run against CI on Fridays.", "Tuesdays or Fridays"),
        ("Unit tests take 5 minutes.", "Unit tests take an hour.", "5 minutes or an hour"),
        ("Delivery takes a week.", "Delivery takes two days.", "a week or two days"),
        ("Alice lives in Berlin.", "Alice probably lives in New York.", "Berlin or New York"),
        ("Chen maintains the parser.", "The parser is maintained by Rosa.", "Chen or Rosa"),
        ("The entry point is src/index.ts.", "Entry point: `src/main.ts`", "src/index.ts or src/main.ts"),
        ("We use ruff for linting.", "Use flake8 for linting.", "ruff or flake8"),
        ("The theme is dark.", "The theme is light.", "dark or light"),
        ("The SDK supports streaming.", "Streaming isn’t supported by the SDK.", "supports or not supported"),
        ("Use mocks in unit tests.", "Don't use mocks in unit tests.", "Use or not use"),
        ("Is vegetarian", "Is not vegetarian", "vegetarian or not vegetarian"),
        (f"Logs live in /{'a' * 50}/old", f"Logs live in /{'a' * 50}/new", "…aaaaaaaaa/old or …aaaaaaaaa/new"),
        ("Tracing is on by default.", "By default, tracing is disabled.", "enabled or disabled"),
        ("Always rebase.  Always sign commits.", "Never sign commits.", "sign or never sign"),
    ],
)
def test_a_different_value_or_a_negation_is_suggested(memory, older, newer, difference):
    note(memory, older, newer)
    assert suggested(memory) == [(older, newer, difference)]


@pytest.mark.any_ledger
@pytest.mark.parametrize(
    "texts",
    [
        ("Alice lives in Berlin.", "Bob lives in Oslo."),
        ("Worker 1 has 8 GB.", "Worker 2 has 16 GB."),
        ("Worker 1 is idle.", "Worker 2 is idle."),
        ("The pool size is 5 in staging.", "The pool size is 50 in production."),
        ("The pool size is 5.", "The pool size is 50 in production."),
        ("The public bucket is encrypted.", "The private bucket is encrypted."),
        ("Sam tests releases on Mondays.", "Sam tests releases on Fridays."),
        ("Sam likes tea.", "Sam likes jazz."),
        ("Sam has a meeting at 3pm.", "Sam has a meeting at 5pm."),
        ("Sam likes tea.", "Sam likes coffee."),
        ("The library supports Python 3.11.", "The library supports Python 3.12."),
        ("The benchmark finished in 41 seconds.", "The benchmark finished in 38 seconds."),
        ("Does the API listen on 8080?", NEW),
        ("It listens on 8080.", "It listens on 9090."),
        ("The TTL is 3,600 seconds.", "The TTL is one hour."),
        ("The exam is on 2027-05-03.", "The exam is in May."),
        ("Dinner is at 7:30 pm.", "Dinner is at 19:30."),
        ("Caching is off.", "Caching is not enabled."),
        ("The retro is not on Monday.", "The retro is not on Friday."),
        ("The gateway calls the ledger.", "The ledger does not call the gateway."),
    ],
)
def test_notes_that_can_both_be_true_are_left_alone(memory, texts):
    note(memory, *texts)
    assert suggested(memory) == []


def test_a_suggestion_changes_nothing_and_ends_with_either_note(memory):
    claims = note(memory, OLD, NEW)
    assert suggested(memory)
    assert [memory.get(claim).status for claim in claims] == ["active", "active"]
    assert not memory.conflicts()
    memory.retract(claims[0], source="human", reason="it moved")
    assert suggested(memory) == []


def test_a_person_dismisses_a_suggestion_by_confirming_both(memory):
    older, newer = note(memory, OLD, NEW, source="model")
    memory.confirm(older, source="human")
    assert suggested(memory)
    memory.confirm(newer, source="human")
    assert suggested(memory) == []


@pytest.mark.parametrize(
    ("older", "newer", "expected"),
    [
        ({"context": "staging"}, {"context": "production"}, 0),
        ({"context": "staging"}, {}, 0),
        ({"context": "staging"}, {"context": "Staging"}, 1),
        ({"subject": "shop"}, {"subject": "blog"}, 0),
        ({"subject": "shop"}, {}, 1),
        ({"valid_until": "2027-01-01"}, {"valid_from": "2027-01-01"}, 0),
        ({"valid_until": "2027-01-02"}, {"valid_from": "2027-01-01"}, 1),
        ({"subject": "api", "predicate": "port", "value": 1}, {"subject": "api", "predicate": "port", "value": 2}, 0),
        ({"subject": "api", "predicate": "port", "value": 8080}, {}, 1),
    ],
)
def test_fields_tell_notes_apart(memory, older, newer, expected):
    note(memory, OLD, **older)
    note(memory, NEW, **newer)
    assert len(suggested(memory)) == expected


def test_a_declared_conflict_is_not_suggested_again(memory):
    note(memory, NEW, contradicts=note(memory, OLD))
    assert memory.conflicts()
    assert suggested(memory) == []


def test_a_note_is_not_set_against_what_it_rests_on(memory):
    step = note(memory, "A proxy adds 1010 to each port.", source="model", derived_from=note(memory, OLD))
    note(memory, NEW, source="model", derived_from=step)
    assert suggested(memory) == []


def test_i_is_whoever_spoke(memory):
    note(memory, "I live in Berlin.", by="ann")
    note(memory, "I live in Oslo.", by="bob")
    note(memory, "I live in Rome.", by="ann")
    assert suggested(memory) == [("I live in Berlin.", "I live in Rome.", "Berlin or Rome")]


def test_captures_are_left_out(memory):
    note(memory, OLD)
    turns = [{"role": role, "content": NEW} for role in ("user", "assistant", "tool")]
    assert len(memory.ingest(turns, user_is_human=True).claims) == 3
    assert suggested(memory) == []


def test_pairs_stay_within_a_scope_that_the_reader_sees(tmp_path):
    with Memory(tmp_path / "store", scope="a") as a, Memory(tmp_path / "store", scope="b", reads=["a"]) as b:
        note(a, OLD)
        note(b, NEW)
        assert suggested(b) == []
        note(b, OLD)
        assert suggested(b) == [(NEW, OLD, "9090 or 8080")]
        assert suggested(a) == []


def test_all_pairs_are_reached_by_pages(memory):
    series = [f"The queue holds {number} jobs." for number in range(120)]
    memory.remember_many([{"text": text, "source": "human"} for text in (OLD, NEW, *series)])
    pages = [memory.conflicts(suggest=True)]
    pages.append(memory.conflicts(suggest=True, after=pages[0][-1], limit=60))
    pages.append(memory.conflicts(suggest=True, after=pages[1][-1].claims[0].id))
    assert [len(page) for page in pages] == [50, 60, 10]
    pairs = [tuple(claim.text for claim in pair.claims) for page in pages for pair in page]
    assert pairs == [*((text, series[-1]) for text in reversed(series[:-1])), (OLD, NEW)]
    with pytest.raises(InvalidInputError, match="suggest=True"):
        memory.conflicts(after=pages[0][-1])


def test_a_dismissal_vouches_for_neither_lasts_and_can_be_reverted(memory):
    guess, said = note(memory, OLD, source="model") + note(memory, NEW)
    memory.retract(said, source="model", reason="I doubt it")
    before = [memory.get(guess), memory.get(said)]
    change = memory.dismiss(said, guess, source="human", reason="two APIs")
    assert change.applied
    assert [memory.get(guess), memory.get(said)] == before
    assert memory.get(said).challenged_by
    assert [memory.history(each)[-1].verb for each in before] == ["dismiss", "dismiss"]
    memory.sync(rebuild=True)
    assert suggested(memory) == []
    memory.revert(change, source="human", reason="it is one API")
    assert suggested(memory) == [(OLD, NEW, "8080 or 9090")]


def test_a_dismissal_is_about_its_pair_alone(memory):
    older, newer = note(memory, OLD, NEW)
    memory.dismiss(older, newer, source="human")
    note(memory, "The API listens on 7070.")
    assert [what for _, _, what in suggested(memory)] == ["9090 or 7070", "8080 or 7070"]


def test_a_model_cannot_dismiss_what_concerns_a_person(memory):
    assert not memory.dismiss(*note(memory, OLD, NEW), source="model").applied
    assert suggested(memory)


def test_what_cannot_be_dismissed_is_refused(memory):
    older, newer = note(memory, OLD, NEW)
    (rival,) = note(memory, "There is no API.", contradicts=older)
    memory.dismiss(older, newer, source="human")
    for pair, cause in (((older, older), "two different"), ((newer, older), "already"), ((older, rival), "resolve")):
        with pytest.raises(InvalidInputError, match=cause):
            memory.dismiss(*pair, source="human")


PIECES = """the API is not has use at on for every 0 days 3.1 v2 May 9pm a week un non- Chen 's : `x` ` " ` ./ / $ , -
    ٣ ² İ ſix dark owns by disabled prefers I moved to from Actually, instead of now ? { } . stop using"""


@given(st.lists(st.lists(st.sampled_from(PIECES.split()) | st.text(max_size=3)).map(" ".join), max_size=6))
def test_any_text_can_be_compared(texts):
    readings = [read(text) for text in texts]
    for earlier, later in pairwise(readings):
        if revision(earlier, later):  # else the index would never bring the two together
            revisable = {topic.name for topic in topics(earlier) if topic.revisable}
            assert any(topic.revises and topic.name in revisable for topic in topics(later))
        assert revision(earlier, earlier) is None
