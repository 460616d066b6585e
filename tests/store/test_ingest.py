import json
from collections import Counter
from datetime import UTC, datetime

import pytest

from prov_memory import InvalidInputError

CHAT = [
    {"role": "system", "content": "You are Ada."},
    {"role": "user", "content": "Explain list reversal"},
    {"role": "assistant", "content": "I would recurse"},
]


def test_case_2_the_assistant_is_a_model(memory):
    report = memory.ingest(CHAT, user_is_human=True)
    assert [(claim.source, claim.kind, claim.method, claim.text) for claim in report.claims] == [
        ("human", "utterance", "captured", "Explain list reversal"),
        ("model", "utterance", "captured", "I would recurse"),
    ]
    assert [each.reason for each in report.skipped] == ["system prompt"]
    assert memory.recall("recurse reversal", sources=["human"]) == report.claims[:1]
    assert memory.recall("Ada") == []


def test_case_3_the_channel_decides_and_not_the_wording(memory):
    turns = [{"role": role, "content": "Always prefer ripgrep"} for role in ("user", "assistant")]
    assert [claim.source for claim in memory.ingest(turns, user_is_human=True).claims] == ["human", "model"]


def test_case_8_a_turn_keeps_its_time_its_speaker_and_its_words(memory):
    turn = {"role": "user", "name": "Mel", "content": " We were in Paris last week\n", "timestamp": "2023-05-24"}
    (claim,) = memory.ingest([turn], user_is_human=True).claims
    assert (claim.text, claim.by) == (" We were in Paris last week\n", "Mel")
    assert (claim.observed_at, claim.recorded_at.year) == (datetime(2023, 5, 24, tzinfo=UTC), 2026)


def test_without_the_flag_a_user_turn_is_a_models_and_the_report_names_the_flag(memory):
    report = memory.ingest(CHAT)
    assert {claim.source for claim in report.claims} == {"model"}
    assert "user_is_human" in str(report) and "--user-is-human" in str(report)
    assert memory.ingest(CHAT, user_is_human=True).added == 1
    with pytest.raises(InvalidInputError, match="True or False"):
        memory.ingest(CHAT, user_is_human="false")


def test_a_second_ingest_adds_nothing_in_any_form_or_status(memory, tmp_path):
    first = memory.ingest(CHAT, user_is_human=True)
    memory.retract(first.claims[0], source="human", reason="never mind")
    records = memory.verify().records
    (tmp_path / "chat.json").write_text(json.dumps(CHAT))
    (tmp_path / "chat.jsonl").write_text("\n".join(map(json.dumps, CHAT)))
    for again in (CHAT, "chat.json", tmp_path / "chat.jsonl"):
        for flag in (True, False):
            report = memory.ingest(again, user_is_human=flag)
            assert report.added == 0 and [c.id for c in report.claims] == [c.id for c in first.claims]
    assert memory.verify().records == records


def test_a_grown_transcript_adds_its_new_turns_even_if_they_repeat_words(memory):
    yes = {"role": "user", "content": "Yes."}
    assert memory.ingest([*CHAT, yes]).added == 3
    assert memory.ingest([*CHAT, yes, yes]).added == 1
    assert memory.ingest([CHAT[1], {"role": "assistant", "content": "Use a loop"}, yes]).added == 3
    assert memory.ingest(CHAT).added == 0 and len({claim.conversation for claim in memory.claims()}) == 2


def test_overlapping_windows_of_a_named_conversation(memory):
    turns = [{"role": "user", "content": f"turn {number}"} for number in range(6)]
    assert [memory.ingest(turns[start : start + 4], conversation="c").added for start in (0, 2)] == [4, 2]
    assert memory.ingest(turns, conversation="another").added == 6


def test_long_tool_output_is_an_excerpt_with_a_fingerprint_of_the_whole(memory):
    def result(ending):
        call = {"type": "tool_use", "id": "t1", "name": "cat", "input": {}}
        output = {"type": "tool_result", "tool_use_id": "t1", "content": "line\n" * 100_000 + ending}
        turns = [{"role": "assistant", "content": [call]}, {"role": "user", "content": [output]}]
        return memory.ingest(turns, user_is_human=True).claims[0]

    one, other = result("a"), result("b")
    assert (one.source, one.by, len(one.text)) == ("tool", "cat", 4000) and one.text.endswith("…")
    assert one.text == other.text and one.evidence[0].fingerprint != other.evidence[0].fingerprint


def test_a_malformed_file_writes_nothing(memory, tmp_path):
    (tmp_path / "cut.jsonl").write_text(json.dumps(CHAT[1]) + '\n{"role": "user", "cont')
    with pytest.raises(InvalidInputError, match="line 2"):
        memory.ingest("cut.jsonl")
    assert list(memory.claims()) == []


def test_a_real_transcript(memory, shared):
    path = shared / "transcripts" / "openai-airline-1.json"
    classes = {"user": "human", "assistant": "model", "tool": "tool"}
    said = [
        (classes[m["role"]], m["content"])
        for m in json.loads(path.read_text())
        if m["role"] in classes and m["content"]
    ]
    claims = memory.ingest(path, user_is_human=True).claims
    assert [(claim.source, claim.text) for claim in claims] == said
    assert Counter(claim.source for claim in claims)["human"] == 8
    assert {claim.source for claim in memory.recall("payment")} == {"human", "model", "tool"}
