"""A model's own words do not come back as a tool's through a shell."""

import json

import pytest

from prov_memory.integrations.claude_code.events import Event, result_turn

PATCH = "*** Begin Patch\n*** Add File: notes.md\n+It is DNS.\n*** End Patch"


def shell(command, output, call_id="c"):
    return [
        {"type": "function_call", "call_id": call_id, "name": "shell", "arguments": json.dumps({"command": command})},
        {"type": "function_call_output", "call_id": call_id, "output": output},
    ]


@pytest.mark.parametrize(
    ("command", "output", "kept"),
    [
        ('ls; echo "It must be DNS"', "a.txt\nIt must be DNS", ["a.txt"]),
        ("python -c \"print('It must be DNS')\"", "It must be DNS\n", []),
        ('make && echo "build ok"', "build ok", ["build ok"]),
        ('grep "this line is there" a.txt', "this line is there", ["this line is there"]),
    ],
)
def test_a_sentence_that_the_command_spelt_out_is_left_out(memory, command, output, kept):
    assert [claim.text for claim in memory.ingest(shell(command, output)).claims] == kept
    event = Event(hook_event_name="", tool_name="Bash", tool_input={"command": command}, tool_response=output)
    assert [turn.text for turn in [result_turn(event, None)] if turn] == kept


@pytest.mark.parametrize("view", ["cat notes.md", "git show HEAD:notes.md"])
@pytest.mark.parametrize(
    "writing",
    [
        shell("echo It is DNS. > notes.md", "", "w"),
        [{"type": "apply_patch_call", "call_id": "w", "operation": {"type": "create_file", "path": "notes.md"}}],
        [{"type": "custom_tool_call", "call_id": "w", "name": "apply_patch", "input": PATCH}],
    ],
)
def test_a_view_of_a_file_that_a_response_wrote_is_a_models(memory, writing, view):
    items = [*writing, *shell(view, "It is DNS."), *shell("cat other.md", "Other.", "d")]
    assert [claim.source for claim in memory.ingest(items).claims] == ["model", "tool"]


@pytest.mark.parametrize("tool", ["check", "conflicts", "recall"])
def test_a_reply_of_ours_without_a_claim_in_it_is_not_captured(memory, tool):
    assert not memory.ingest([{"role": "tool", "name": tool, "content": memory.tools().call(tool).text}]).claims
