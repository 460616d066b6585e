"""Our entries in Claude Code's files: what they say, and how they are told from everybody else's."""

import re
import shlex
from collections.abc import Sequence
from typing import Any

from prov_memory.integrations.claude_code.settings_file import SettingsFile

SERVER = "prov-memory"
TIMEOUTS = {"SessionStart": 30, "UserPromptSubmit": 10, "PostToolUse": 10, "PostToolUseFailure": 10, "PreCompact": 30}
"""The events, each with the seconds after which Claude Code goes on without its hook."""

_OF_TOOLS = ("PostToolUse", "PostToolUseFailure")
# A hook starts wherever the agent has gone with `cd`, where it would find another store than the server, or none.
_BEFORE = 'cd "${CLAUDE_PROJECT_DIR:-.}" && '
# Status 2 would erase the user's prompt, and it is what click gives if the program is too old to have the command.
_AFTER = " || true"
_MODULE = ["-P", "-m", "prov_memory"]


def by_module(python: str) -> list[str]:
    """The program, for an interpreter. `-P` keeps the project's own files from being imported in place of ours."""
    return [python, *_MODULE]


def server_entry(program: Sequence[str]) -> dict[str, Any]:
    """How an MCP client starts the server. `program` includes the global options."""
    return {"command": program[0], "args": [*program[1:], "mcp"]}


def hook_line(program: Sequence[str]) -> str:
    """The shell line of every hook. Its status is always 0."""
    return _BEFORE + shlex.join([*program, "hook"]) + _AFTER


def set_server(file: SettingsFile, program: Sequence[str] | None) -> None:
    """Add or update our server, keeping what the user added to it, such as `env`. Without a program, remove it."""
    servers = file.typed(file.data.get("mcpServers", {}), dict, "mcpServers")
    entry = file.typed(servers.get(SERVER, {}), dict, f"mcpServers.{SERVER}")
    words = [entry.get("command"), *file.typed(entry.get("args", []), list, f"mcpServers.{SERVER}.args")]
    ours = words[-1] == "mcp" and any(re.search("prov[-_]memory", str(word)) for word in words)
    if program is None:
        if ours:
            del servers[SERVER]
    elif entry and not ours:
        file.refuse(f"it has another server under the name {SERVER}", "rename or remove that one")
    else:
        file.data["mcpServers"] = servers | {SERVER: entry | {"type": "stdio"} | server_entry(program)}


def set_hooks(file: SettingsFile, line: str | None) -> None:
    """Have one hook of ours for each event, keeping a matcher or a timeout that the user set. Without a line, none."""
    events = file.typed(file.data.get("hooks", {}), dict, "hooks")
    had_events = bool(events)
    for event, timeout in TIMEOUTS.items():
        groups = file.typed(events.get(event, []), list, f"hooks.{event}")
        ours = [
            (group, hook)
            for number, group in enumerate(groups)
            for hook in _hooks_of(file, group, f"hooks.{event}[{number}]")
            if _is_ours(hook)
        ]
        if line and ours:
            ours.pop(0)[1]["command"] = line
        elif line:
            matcher = {"matcher": "*"} if event in _OF_TOOLS else {}
            groups.append({**matcher, "hooks": [{"type": "command", "command": line, "timeout": timeout}]})
            events[event] = groups
        for group, hook in ours:
            group["hooks"] = [each for each in group["hooks"] if each is not hook]
            if not group["hooks"]:
                groups[:] = [each for each in groups if each is not group]
            if not groups:
                del events[event]
    if events:
        file.data["hooks"] = events
    elif had_events:
        del file.data["hooks"]


def _hooks_of(file: SettingsFile, group: object, where: str) -> list[dict[str, Any]]:
    hooks = file.typed(file.typed(group, dict, where).get("hooks", []), list, f"{where}.hooks")
    return [file.typed(hook, dict, f"{where}.hooks[{number}]") for number, hook in enumerate(hooks)]


def _is_ours(hook: dict[str, Any]) -> bool:
    """Whether a hook runs our command and nothing else."""
    try:
        words = shlex.split(str(hook.get("command")).removeprefix(_BEFORE).removesuffix(_AFTER))
    except ValueError:
        return False
    if words[-1:] != ["hook"] or {"&&", "||", "|", ";"}.intersection(words):
        return False
    return bool(re.search(r"(?:^|[/\\])prov-memory(?:\.exe)?$", words[0])) or words[1:4] == _MODULE
