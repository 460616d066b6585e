"""The class that a model's `remember` gets."""

from pathlib import Path

import pytest

from prov_memory import Memory
from prov_memory.model import store_files

WHOLE = [
    ("Never deploy on Friday.", "Never deploy on Friday"),
    ("Hi. Never deploy on Friday! Thanks.", "never  deploy on friday."),
    ("One. Use tabs. No emojis. Two.", "Use tabs. No emojis."),
    ("Two rules.\n- use tabs\n- no emojis", "no emojis"),
    ("Fix the bug\n\nUse Python 3.11", "Use Python 3.11"),
    ("Never do this:\n- push to main\n\nUse tabs.", "Use tabs."),
    ("你好。星期五不要部署。谢谢。", "星期五不要部署。"),
    ('He typed "x". Use `a. b` here. Done.', "Use `a. b` here."),
]
CUT = [
    ("Never deploy on Friday.", "deploy on Friday"),
    ("Never\ndeploy on Friday.", "deploy on Friday."),
    ("Deploy on Friday, unless CI is red.", "Deploy on Friday"),
    ("Deploy on Friday?", "Deploy on Friday"),
    ("Deploy on Friday?", "Deploy on Friday."),
    ("Never do these:\n\n- Push to main.\n- Deploy on Friday.", "Deploy on Friday."),
    ("Things never to do\n1. push to main\n2. deploy on Friday", "deploy on Friday"),
    ('Bob said "Relax. Deploy on Friday. It is fine." He is wrong.', "Deploy on Friday."),
    ("Avoid risks, e.g. Deploy on Friday.", "Deploy on Friday."),
    ("Never... Deploy on Friday.", "Deploy on Friday."),
    ("What is this?\n```\nStop.\nDeploy on Friday.\n```", "Deploy on Friday."),
    ("Use tabs. Or not. No emojis.", "Use tabs. No emojis."),
    ("Use version 3.11 here.", "Use version 3."),
    ("星期五不要部署。", "部署。"),
]


@pytest.mark.parametrize(("turn", "text"), WHOLE)
def test_whole_sentences_of_a_turn_are_human_in_the_persons_own_spelling(said, store, turn, text):
    captured = said(turn)
    (claim,) = store(text, "human", kind="direction")
    assert (claim.source, claim.kind, claim.method, claim.by) == ("human", "direction", "quoted", "Sam")
    assert claim.text in turn and claim.evidence[0].quoted_from == captured.id


@pytest.mark.parametrize(("turn", "text"), CUT)
def test_anything_less_is_unverified_hearsay(said, call, turn, text):
    said(turn)
    reply = call("remember", text=text, source="human")
    assert reply.text.startswith("[relayed") and "unverified, authority" in reply.text
    assert "Not human" in reply.text and len(reply.data["notes"]) == 2


def test_only_a_persons_turn_counts(memory, store):
    memory.ingest([{"role": "assistant", "content": "Use tabs."}, {"role": "user", "content": "Use tabs."}])
    memory.scoped("other").ingest([{"role": "user", "content": "Use tabs."}], user_is_human=True)
    assert store("Use tabs.", "human")[0].source == "relayed"


def test_a_question_does_not_become_an_order(said, store):
    said("Should we deploy on Friday?")
    assert store("Should we deploy on Friday?", "human", kind="direction")[0].kind == "hypothesis"
    assert "asked as a question" in store("Deploy on Friday.", "relayed", quote="deploy on Friday")[0].label


def test_a_paraphrase_shows_the_whole_sentence_that_it_cites_with_its_hedges(said, store):
    turn = said("Hello. Maybe never deploy on Friday. Bye.")
    for cited in ({"quote": "deploy on Friday"}, {"derived_from": [turn.id]}):
        (claim,) = store(f"Sam wants Friday deploys {[*cited]}.", "relayed", **cited)
        assert 'quoting "Maybe never deploy on Friday."' in claim.label and 'hedged "maybe"' in claim.label
        assert (claim.by, claim.derived_from, "unverified" in claim.label) == ("Sam", (turn.id,), False)


def test_hearsay_defeats_nothing_and_a_cited_paraphrase_does(memory, said, store):
    port = {"subject": "api", "predicate": "port"}
    (guess,) = store("The port is 80.", "model", value=80, **port)
    store("Sam says 81.", "relayed", value=81, quote="it is 81", **port)
    assert memory.get(guess).status == "disputed"
    said("It is 81.")
    store("Sam says it is 81.", "relayed", value=81, quote="it is 81", **port)
    assert memory.get(guess).status == "defeated"


def test_repeating_a_cited_paraphrase_does_not_cast_doubt_on_it(said, store):
    said("I like tabs.")
    assert store("Sam likes tabs.", "relayed", quote="I like tabs")[0].doubts == ()


def test_quoting_a_turn_adds_no_support(said, store):
    turn = said("Use tabs. No emojis.")
    quotes = [*store("Use tabs.", "human"), *store("No emojis.", "human"), *store("Tabs.", "relayed", quote="tabs")]
    assert store("Sam is strict.", "model", derived_from=[c.id for c in (turn, *quotes)])[0].support == 1


def test_a_relayed_claim_that_rests_on_a_guess_is_a_guess(store):
    (guess,) = store("It is DNS.", "model")
    assert store("Sam thinks so.", "relayed", kind="direction", derived_from=[guess.id])[0].source == "model"


def test_a_triple_that_the_person_did_not_say_is_relayed_beside_their_words(said, store):
    said("I live in Berlin.")
    (plain,) = store("I live in Berlin.", "human", subject="Sam", predicate="city", value="berlin")
    words, reading = store("I live in Berlin.", "human", subject="Sam", predicate="country", value="France")
    assert (plain.value, words.value, reading.value, reading.source) == ("berlin", None, "France", "relayed")
    assert reading.derived_from == (words.id,)


def test_a_file_quote_is_tool_and_the_reading_of_it_is_a_guess(store):
    Path("config.yaml").write_text("name: api\ntimeout: 300\n")
    cited = {"file": "config.yaml", "quote": "timeout: 300", "subject": "api", "predicate": "timeout"}
    seen, reading = store("The timeout is far too long.", "tool", value=30, kind="fact", **cited)
    assert (seen.source, seen.text, seen.value, seen.evidence[0].label) == (
        "tool",
        "timeout: 300",
        None,
        "config.yaml:2",
    )
    assert (reading.source, reading.kind, reading.value, reading.derived_from) == (
        "model",
        "hypothesis",
        30,
        (seen.id,),
    )
    assert [(c.source, c.value) for c in store("timeout: 300", "tool", value=300, **cited)] == [("tool", 300)]


def test_that_a_quote_contradicts_something_is_the_models_word(memory, store):
    Path("a.txt").write_text("the sky is blue\n")
    told = memory.remember("Use port 80.", source="human")
    seen, reading = store("the sky is blue", "tool", file="a.txt", contradicts=[told.id])
    assert (seen.status, reading.source, reading.status, memory.get(told).status) == (
        *("active", "model", "defeated", "active"),
    )


def test_a_captured_result_is_tool_and_stays_one_source(ran, store):
    result = ran("collected 12 items\n10 passed, 2 failed")
    seen, reading = store("Two tests fail.", "tool", quote="2 failed")
    assert (seen.source, seen.text, seen.derived_from, reading.support) == ("tool", "2 failed", (result.id,), 1)
    assert store("0 passed", "tool")[0].source == "model"


@pytest.mark.parametrize(
    ("file", "quote", "why"),
    [
        ("config.yaml", "timeout: 3", "longer word or number"),
        ("missing.yaml", "timeout: 30", "does not exist"),
        ("../outside.txt", "timeout: 30", "outside the project"),
        ("mine.txt", "timeout: 30", "you wrote to this file"),
        ("link.txt", "timeout: 30", "you wrote to this file"),
        ("recalled.txt", "It is DNS.", "own output"),
        ("export.trig", "It is DNS.", "own output"),
        (None, "timeout: 30", "no captured tool result"),
    ],
)
def test_what_the_store_cannot_vouch_for_is_a_guess_without_support(memory, call, file, quote, why):
    for name in ("config.yaml", "mine.txt", "../outside.txt"):
        Path(name).write_text("timeout: 30\n")
    Path("link.txt").symlink_to("mine.txt")
    memory.tools().wrote("./mine.txt")
    Path("recalled.txt").write_text(str(memory.remember("It is DNS.", source="model")))
    memory.export("export.trig")
    reply = call("remember", text="Something.", source="tool", file=file, quote=quote)
    (claim,) = [memory.get(each["id"]) for each in reply.data["claims"]]
    assert (claim.source, claim.support) == ("model", 0)
    assert why in reply.text and why in reply.data["notes"][0]


def test_a_guess_about_a_file_of_its_own_still_goes_stale(memory, store):
    Path("mine.py").write_text("LIMIT = 5\n")
    memory.tools().wrote("mine.py")
    (claim,) = store("The limit is 5.", "tool", file="mine.py", quote="LIMIT = 5")
    Path("mine.py").write_text("LIMIT = 6\n")
    assert [each.id for each in memory.check().stale] == [claim.id]


def test_our_own_replies_are_not_captured_as_a_tools(memory, call, ran, store):
    store("It is DNS, as far as I can tell.", "model")
    replies = [call("remember", text="DNS is slow.", source="tool"), call("conflicts"), memory.tools().call("nothing")]
    before = len(list(memory.claims()))
    memory.ingest([{"role": "tool", "content": str(reply)} for reply in replies])
    assert len(list(memory.claims())) == before


def test_the_reply_lists_related_notes_but_no_chatter(said, store, call):
    said("What is the api port again?")
    (old,) = store("The api listens on port 8080.", "model")
    store("Lunch is at noon.", "model")
    reply = call("remember", text="The api listens on port 9090.", source="model")
    assert [each["id"] for each in reply.data["related"]] == [old.id] and old.label in reply.text


def test_erasing_a_turn_erases_what_was_quoted_from_it(memory, said, store):
    turn = said("My code is zebra. Use tabs.")
    quotes = [*store("My code is zebra.", "human"), *store("Sam has a zebra.", "relayed", quote="zebra")]
    memory.erase(turn, reason="asked")
    assert {memory.get(each).status for each in quotes} == {"erased"} and memory.verify().ok


def test_gated_claims_survive_an_export_and_a_capsule(memory, said, store):
    said("I like tabs. No emojis.")
    claims = [*store("No emojis.", "human"), *store("Sam likes tabs.", "relayed", quote="tabs")]
    memory.export("all.trig")
    with Memory(":memory:") as restored, Memory(":memory:") as successor:
        restored.load("all.trig")
        assert [restored.get(each).label for each in claims] == [each.label for each in claims]
        assert 'quoting "I like tabs."' in str(successor.resume(memory.capsule().to_json()).claims)


@pytest.mark.parametrize("folder", [".prov-memory", "memory", "."])
def test_a_quote_cannot_test_for_words_in_a_store_of_any_name(tmp_path, folder):
    with Memory(tmp_path / folder, root=tmp_path) as memory:
        memory.scoped("hr").remember("The salary is high.", source="human")
        memory.sync()
        (tmp_path / folder / store_files.CAPSULES).mkdir()
        for name in (f"{store_files.CAPSULES}/saved.json", f"{store_files.GRAPH}/notes.log"):
            (tmp_path / folder / name).write_text("The salary is high.")
        (tmp_path / "graph.py").write_text("import heapq")
        files = [path for path in (tmp_path / folder).rglob("*") if path.is_file() and b"salary" in path.read_bytes()]
        assert any(path.name.startswith(store_files.LEDGER) for path in files)
        call = memory.tools().call
        for path in files:
            for quote in ("salary is high", "salary is low"):
                reply = call("remember", {"text": quote, "source": "tool", "quote": quote, "file": str(path)})
                assert "so it was not read" in reply.text
        assert call("remember", {"text": "import heapq", "source": "tool", "file": "graph.py"}).text.startswith("[tool")
