"""OpenAI Responses items and SWE-agent trajectories."""

import json

import pytest

from prov_memory import InvalidInputError

ITEMS = [
    {"role": "developer", "content": "Be brief."},
    {"role": "user", "content": [{"type": "input_text", "text": "Is it up?"}, {"type": "input_image", "file_id": "f"}]},
    {"type": "reasoning", "id": "rs", "summary": [{"type": "summary_text", "text": "Ping it."}]},
    {"type": "function_call", "id": "fc", "call_id": "c1", "name": "ping", "arguments": "{}"},
    {"type": "shell_call", "call_id": "c2", "action": {"commands": ["uptime"]}},
    {"type": "shell_call_output", "call_id": "c2", "output": [{"stdout": "3 days", "stderr": ""}]},
    {"type": "function_call_output", "call_id": "c1", "output": [{"type": "input_text", "text": "200 OK"}]},
    {"type": "mcp_call", "id": "m1", "server_label": "status", "name": "incidents", "output": "None open"},
    {"type": "mcp_call", "id": "m2", "server_label": "prov_memory", "name": "recall", "output": "It is DNS."},
    {"type": "local_shell_call", "call_id": "c3", "action": {"command": ["bash", "-lc", "prov-memory claims"]}},
    {"type": "local_shell_call_output", "id": "c3", "output": "It is DNS."},
    {"type": "compaction", "encrypted_content": "..."},
    {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Yes.", "annotations": []}]},
]


def said(report):
    return [(claim.source, claim.by, claim.text) for claim in report.claims]


@pytest.mark.parametrize("format", [None, "openai-responses"])
@pytest.mark.parametrize(
    "given",
    [ITEMS, {"model": "m", "input": ITEMS}, {"object": "response", "output": ITEMS}, {"object": "list", "data": ITEMS}],
)
def test_responses_items(memory, given, format):
    assert said(memory.ingest(given, format=format, user_is_human=True)) == [
        ("human", "alice", "Is it up?"),
        ("tool", "shell", "stdout: 3 days"),
        ("tool", "ping", "200 OK"),
        ("tool", "incidents", "None open"),
        ("model", "coder", "Yes."),
    ]


def test_a_request_whose_input_is_a_string(memory):
    report = memory.ingest({"model": "m", "instructions": "Be brief.", "input": "Is it up?"})
    assert said(report) == [("model", "user", "Is it up?")] and report.skipped[0].reason == "system prompt"


STEPS = [
    ("Look around.", "ls -F\n", "setup.py"),
    ("", "str_replace_editor create /repo/why.md --file_text 'It is DNS.'", "File created."),
    ("", "cat why.md", "It is DNS."),
    ("", "open setup.py", "1: import os"),
    ("", "edit 1:1\nimport sys\nend_of_edit", "1: import sys"),
    ("", "goto 1", "1: import sys"),
    ("Done.", "submit", "diff --git a/setup.py b/setup.py"),
]
OPENING = [
    {"role": "system", "content": "You are a programmer.", "agent": "primary"},
    {"role": "assistant", "content": "An example.", "agent": "primary", "is_demo": True},
    {"role": "user", "content": "ISSUE: it fails.", "agent": "primary"},
]
HISTORY = OPENING + [
    {**message, "agent": "primary"}
    for thought, action, observation in STEPS
    for message in (
        {"role": "assistant", "content": thought, "action": action},
        {"role": "user", "content": observation},
    )
]
TRAJECTORY = [dict(zip(("thought", "action", "observation"), step, strict=True)) for step in STEPS]


@pytest.mark.parametrize(
    "given",
    [
        {"environment": "e", "trajectory": TRAJECTORY, "history": HISTORY},
        {"trajectory": [], "history": HISTORY},
        HISTORY,
    ],
)
def test_a_trajectory_has_no_person_in_it(memory, given):
    report = memory.ingest(given, user_is_human=True)
    assert said(report) == [
        ("model", "task", "ISSUE: it fails."),
        ("model", "coder", "Look around."),
        ("tool", "ls", "setup.py"),
        ("model", "coder", "It is DNS."),
        ("tool", "open", "1: import os"),
        ("model", "coder", "1: import sys"),
        ("model", "coder", "Done."),
    ]
    assert not report.warnings and memory.ingest(given).added == 0


def test_plain_messages_that_are_marked_or_named_as_a_run(memory):
    messages = [
        {"role": "user", "content": "Fix it."},
        {"role": "assistant", "content": "```bash\npytest\n```"},
        {"role": "user", "content": "1 failed"},
    ]
    named = memory.ingest(messages, format="swe-agent", user_is_human=True)
    marked = memory.ingest({"trajectory_format": "mini-swe-agent-1", "messages": messages}, user_is_human=True)
    assert [claim.source for claim in named.claims] == ["model", "model", "tool"] and marked.claims == named.claims


def test_a_wrong_format_is_refused_with_the_likely_one(memory):
    with pytest.raises(InvalidInputError, match="format 'mem0'; it looks like swe-agent"):
        memory.ingest({"trajectory": TRAJECTORY}, format="mem0")


@pytest.mark.parametrize(
    "text",
    [
        "<user_instructions>\nUse tabs.\n</user_instructions>",
        "<turn_aborted>\nThe turn was stopped.\n</turn_aborted>",
        "# AGENTS.md instructions for /repo\n\nUse tabs.",
    ],
)
def test_what_codex_puts_in_a_user_turn_is_skipped(memory, text):
    assert not memory.ingest([{"role": "user", "content": text}], user_is_human=True).claims


def test_mini_swe_agent_with_tool_calls(memory):
    def ran(*pairs):
        calls = [
            {"id": line, "function": {"name": "bash", "arguments": json.dumps({"command": line})}} for line, _ in pairs
        ]
        results = [{"role": "tool", "tool_call_id": line, "content": output} for line, output in pairs]
        return [{"role": "assistant", "content": None, "tool_calls": calls}, *results]

    messages = [
        {"role": "assistant", "content": "Hm."},
        {"role": "user", "content": "Give exactly one action."},
        *ran(("echo DNS > n.md", "")),
        *ran(("cat n.md", "DNS"), ("uptime", "3 days")),
    ]
    report = memory.ingest({"trajectory_format": "mini-swe-agent-1.1", "messages": messages})
    assert said(report)[1:] == [
        ("model", "task", "Give exactly one action."),
        ("model", "coder", "DNS"),
        ("tool", "uptime", "3 days"),
    ]
