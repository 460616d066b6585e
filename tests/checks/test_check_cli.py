import json
from pathlib import Path

from click.testing import CliRunner

from prov_memory.cli import main


def run(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def test_strict_fails_for_as_long_as_a_claim_is_stale_or_lost():
    file = Path("a.txt")
    file.write_text("one")
    run("remember", "It says one.", "--source", "tool", "--file", "a.txt")
    assert (run("check", "--strict").exit_code, run("check").stdout) == (0, "1 hold, 0 stale, 0 lost\n")
    file.write_text("two")
    assert [run("check", *options).exit_code for options in (["--strict"], ["--strict"], [])] == [1, 1, 0]
    file.unlink()
    result = run("check", "--strict", "--json")
    assert (result.exit_code, json.loads(result.stdout)["lost"][0]["status"]) == (1, "unsupported")


def test_a_check_says_what_to_allow_and_allow_lists_and_withdraws():
    run("remember", "It greets.", "--source", "tool", "--command", "echo hello")
    assert run("check").stderr == "1 claim unchecked: not allowed; run: prov-memory allow --command 'echo hello'\n"
    run("allow", "--command", "echo hello", "--host", "localhost")
    assert run("allow").stdout == "command echo hello\nhost localhost\n"
    assert "no time left" in run("check", "--budget-s", "0").stderr
    assert run("check", "--everything").stdout == "1 hold, 0 stale, 0 lost\n"
    left = run("allow", "--withdraw", "--command", "echo hello", "--json")
    assert json.loads(left.stdout) == {"commands": [], "hosts": ["localhost"]}


def test_the_demo_edits_its_file_and_the_guess_goes_stale():
    [report] = [
        each
        for step in json.loads(run("demo", "--json").stdout)["steps"]
        for each in step["results"]
        if "moved" in each
    ]
    assert [(claim["source"], claim["status"]) for claim in report["affected"]] == [("model", "stale")]
