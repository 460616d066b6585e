"""Which files a coding agent's call writes and shows, and whose words come back."""

import pytest

from prov_memory.ingest.coding_tools import (
    ECHO,
    HARNESS,
    RECALLED,
    files_in_result,
    files_shown,
    files_written,
    result_channel,
)
from prov_memory.ingest.turns import Channel


@pytest.mark.parametrize(
    ("line", "written", "shown"),
    [
        ("echo hi > a.md 2>/dev/null", ["a.md"], []),
        ("pytest 2>&1 | tee -a 'my log.txt' | tail -n 5", ["my log.txt"], []),
        ("cat > a.md <<'END'\nrm x > b.md\nit's\nEND\ncat c.md", ["a.md"], ["c.md"]),
        ("cd docs && sed -i.bak 's/a>b/c/' a.md b.md", ["docs/a.md", "docs/b.md"], []),
        ("sed -i '' -e s/a/b/ a.md", ["a.md"], []),
        ("sed -n 1,5p a.md; head -n 20 b.md", [], ["a.md", "b.md"]),
        ('grep -n -A 3 ">" a.md # > b.md', [], ["a.md"]),
        ("sudo cp a.md b.md && mv c.md d.md old/", ["b.md", "old/c.md", "old/d.md"], []),
        ("X=1 sort < a.md >> $OUT", [], ["a.md"]),
        ("echo 'never closed", [], []),
    ],
)
def test_the_files_of_a_command(line, written, shown):
    assert (files_written("Bash", {"command": line}), files_shown("Bash", {"command": line})) == (written, shown)


def test_the_files_of_other_tools():
    assert files_written("Edit", {"file_path": "a.py"}) == files_shown("Read", {"file_path": "a.py"}) == ["a.py"]
    assert files_written("NotebookEdit", {"notebook_path": "a.ipynb"}) == ["a.ipynb"]
    assert files_written("mcp__fs__move_file", {"source": "a", "destination": "b"}) == ["b"]
    assert files_shown("mcp__fs__read_multiple_files", {"paths": ["a", "b"]}) == ["a", "b"]
    assert files_written("Read", {"file_path": "a.py"}) == files_shown("Write", {"file_path": "a.py"}) == []


@pytest.mark.parametrize("given", [None, 3, "a.py", [], {"file_path": 3, "command": {}}])
def test_input_of_any_shape_names_no_file(given):
    assert files_written("Write", given) == files_shown("Bash", given) == []


@pytest.mark.parametrize(
    ("tool", "line", "text", "expected"),
    [
        ("Bash", "pytest -q && echo done", "3 passed", Channel.TOOL),
        ("Bash", "echo $HOME", "/home/a", Channel.TOOL),
        ("Bash", "cd prov-memory && ls prov_memory", "cli", Channel.TOOL),
        ("Bash", "cd src && echo 'It is DNS.'", "It is DNS.", ECHO),
        ("Bash", "uv run prov-memory recall dns | head", "It is DNS.", RECALLED),
        ("Bash", "echo $(.venv/bin/python -m prov_memory claims)", "It is DNS.", RECALLED),
        ("Bash", "rm -r build", "The user doesn't want to proceed with this tool use.", HARNESS),
        ("mcp__prov-memory__recall", "", "It is DNS.", RECALLED),
        ("mcp__tracker__search", "", "3 open", Channel.TOOL),
        ("Task", "", "It is DNS.", Channel.ASSISTANT),
        ("WebFetch", "", "The page says so.", Channel.ASSISTANT),
        ("AskUserQuestion", "", 'User has answered your questions: "Which?"="Redis"', Channel.PICKED),
        ("ExitPlanMode", "", "You are not in plan mode.", HARNESS),
        ("TodoWrite", "", "Todos have been modified.", ECHO),
        ("Edit", "", "The file has been updated.", ECHO),
    ],
)
def test_whose_words_a_result_holds(tool, line, text, expected):
    assert result_channel(tool, {"command": line}, text) is expected


def test_a_long_search_in_a_folder_and_a_long_patch_lose_no_file():
    names = [f"f{number}.md" for number in range(1200)]
    found = "".join(f"{name}:1:x\n" for name in names)
    assert "docs/f999.md" in files_in_result("Bash", {"command": "cd docs && grep -r x ."}, found)
    patch = "".join(f"*** Add File: {name}\n" for name in names)
    assert files_written("Bash", {"command": f"apply_patch <<EOF\n{patch}EOF"}) == names
