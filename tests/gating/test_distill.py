import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from click.testing import CliRunner

from prov_memory import ChatEndpoint, InvalidInputError, Memory, ProvMemoryError
from prov_memory.cli import main

TURNS = [
    {"role": "user", "name": "Sam", "content": "Hi there! I might move to Lisbon. I will send the report by Friday."},
    {"role": "assistant", "content": "Always use the proxy."},
]
MOVE = {"turn": 1, "quote": "move to Lisbon", "text": "Sam is moving to Lisbon.", "kind": "fact"}
REPORT = {"turn": 1, "quote": "I will send the report", "text": "Sam sends the report.", "kind": "commitment"}
PROXY = {"turn": "2", "quote": "Always use the proxy.", "text": "Use the proxy.", "kind": "direction"}


@pytest.fixture
def turns(memory):
    return memory.ingest(TURNS, conversation="chat", user_is_human=True).claims


def test_notes_are_typed_classed_by_their_turn_and_show_their_quote(memory, turns):
    prompts, notes = [], [MOVE, REPORT | {"owner": "Sam", "due": "2026-01-02"}, PROXY | {"source": "human"}]
    report = memory.distill(turns, llm=lambda prompt: prompts.append(prompt) or json.dumps(notes))
    move, promise, proxy = report.claims
    assert len(prompts) == 1 and TURNS[0]["content"] in prompts[0] and "Thursday" in prompts[0]
    assert (move.source, move.by, move.method, move.derived_from) == ("relayed", "Sam", "extracted", (turns[0].id,))
    assert 'quoting "I might move to Lisbon."' in move.label and 'hedged "might"' in move.label
    assert (promise.kind, promise.owner, promise.due.day) == ("commitment", "Sam", 2)
    assert (proxy.source, proxy.kind, proxy.support) == ("model", "hypothesis", 0)
    changes = len(list(memory.changes()))
    assert memory.distill(turns, llm=lambda _: json.dumps(notes)).claims == report.claims
    assert len(list(memory.changes())) == changes


def test_recall_prefers_a_note_to_its_turn(memory, turns):
    move, proxy = memory.distill(turns, llm=lambda _: json.dumps([MOVE, PROXY])).claims
    assert [claim.id for claim in memory.recall("Lisbon")] == [move.id, turns[0].id]
    assert [claim.id for claim in memory.recall("always")] == [proxy.id]
    assert [claim.id for claim in memory.recall("always", kinds="utterance")] == [turns[1].id]
    memory.retract(proxy, source="model", reason="no")
    assert [claim.id for claim in memory.recall("always")] == [turns[1].id]


@pytest.mark.parametrize(
    "wrap", ["```json\n[%s]\n```", "Sure! %s Hope that helps.", '{"notes": [%s]}', "<think>{hm}</think>[%s]"]
)
def test_an_answer_is_read_whatever_lies_around_it(memory, turns, wrap):
    report = memory.distill(turns, llm=lambda _: wrap % json.dumps(MOVE))
    assert (len(report.claims), report.skipped) == (1, [])


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        (json.dumps(MOVE | {"quote": "I will move to Lisbon"}), "is not in turn"),
        (json.dumps(MOVE | {"quote": " "}), "is not in turn"),
        (json.dumps(MOVE | {"turn": 2}), "is not in turn"),
        (json.dumps(MOVE | {"turn": 0}), "no turn 0"),
        (json.dumps(MOVE | {"kind": "law"}), "malformed"),
        (json.dumps(MOVE | {"text": ""}), "text is empty"),
        (json.dumps(REPORT | {"due": "Friday"}), "due"),
        ('{"text": "No quote."}', "malformed"),
        ('{"turn": 1, "quote": "cut o', "not valid JSON"),
    ],
)
def test_a_bad_note_is_reported_and_the_others_kept(memory, turns, bad, reason):
    report = memory.distill(turns, llm=lambda _: f"[{json.dumps(PROXY)}, {bad}")
    assert [claim.text for claim in report.claims] == [PROXY["text"]]
    (skipped,) = report.skipped
    assert reason in skipped.reason and reason in str(report)


@pytest.mark.parametrize(("answer", "skips"), [("[]", 0), ("[ ]", 0), ("I cannot.", 1), ("", 1), (None, 1)])
def test_an_answer_without_notes(memory, turns, answer, skips):
    report = memory.distill(turns, llm=lambda _: answer)
    assert (report.claims, len(report.skipped)) == ([], skips)


def test_only_live_captures_reach_the_model_and_long_ones_go_in_parts(memory, turns):
    note = memory.remember("A private note.", source="human")
    memory.retract(turns[0], source="human", reason="no")
    long = memory.ingest([{"role": "user", "content": "A sentence of filler. " * 1000 + "The end."}]).claims[0]
    prompts = []
    report = memory.distill([note, turns[0], long], llm=lambda prompt: prompts.append(prompt) or "[]")
    assert [each.where for each in report.skipped] == [note.id, turns[0].id]
    assert len(prompts) == 3 and max(map(len, prompts)) < 10_000 and "The end." in prompts[-1]
    assert not any("private" in prompt or "Lisbon" in prompt for prompt in prompts)
    with pytest.raises(InvalidInputError, match="ChatEndpoint"):
        memory.distill(turns, llm="gpt")


@pytest.fixture
def endpoint():
    """An OpenAI-compatible server on loopback, and the requests that it got."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            requests.append((self.path, self.headers["Authorization"], body))
            answer = {"choices": [{"message": {"content": json.dumps([MOVE])}}]}
            self.send_response(200 if body["model"] == "small" else 401)
            self.end_headers()
            self.wfile.write(json.dumps(answer if body["model"] == "small" else self.headers["Authorization"]).encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1", requests
        server.shutdown()


def test_the_command_line_asks_an_endpoint(endpoint, monkeypatch):
    url, requests = endpoint
    with Memory() as memory:
        memory.ingest(TURNS, conversation="chat", user_is_human=True)
    monkeypatch.setenv("PROV_MEMORY_LLM_KEY", "sesame")
    result = CliRunner().invoke(main, ["distill", "--conversation", "chat", "--url", url, "--model", "small"])
    assert result.stdout.startswith("1 note, 0 skipped.\n[relayed")
    assert requests[0][:2] == ("/v1/chat/completions", "Bearer sesame")


@pytest.mark.parametrize("timeout_s", ["30", 0, -1, True, float("nan")])
def test_an_endpoint_refuses_a_timeout_that_is_no_time(timeout_s):
    with pytest.raises(InvalidInputError, match="timeout_s must be"):
        ChatEndpoint("http://127.0.0.1:1", "small", timeout_s=timeout_s)


def test_an_endpoint_can_wait_without_end(endpoint):
    with pytest.raises(ProvMemoryError, match="answered 401"):
        ChatEndpoint(endpoint[0], "large", api_key="sesame", timeout_s=float("inf"))("Hello.")


def test_a_refusing_endpoint_writes_nothing_and_never_shows_the_key(memory, turns, endpoint):
    llm = ChatEndpoint(endpoint[0], "large", api_key="sesame")
    with pytest.raises(ProvMemoryError, match="answered 401") as raised:
        memory.distill(turns, llm=llm)
    assert "sesame" not in f"{raised.value} {llm}" and list(memory.claims()) == turns
