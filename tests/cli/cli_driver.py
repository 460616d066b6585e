"""Ways to run the command line: in this process, as a program, and on a terminal."""

import json
import os
import pty
import re
import shlex
import subprocess
import sys
from contextlib import suppress

from click.testing import CliRunner

from prov_memory.cli import main

PROGRAM = [sys.executable, "-m", "prov_memory"]


def run(line, stdin=None, charset="utf-8"):
    return CliRunner(charset=charset).invoke(main, shlex.split(line), input=stdin, catch_exceptions=False)


def out(line, stdin=None):
    result = run(line, stdin)
    assert result.exit_code == 0, result.output
    return result.stdout


def _not_json(constant):
    raise AssertionError(f"{constant} is not JSON")


def data(line, stdin=None):
    return json.loads(out(f"{line} --json", stdin), parse_constant=_not_json)


def new(line):
    """The id of a new claim."""
    return data(f"remember {line}")["id"]


def error(line, stdin=None):
    result = run(line, stdin)
    assert (result.exit_code, result.stdout) == (1, "")
    (message,) = result.stderr.splitlines()
    return message


def on_terminal(line, **environment):
    """All that the program writes to a terminal of 100 columns."""
    ours, theirs = pty.openpty()
    inherited = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
    env = {**inherited, "TERM": "xterm", "COLUMNS": "100", "PYTHONIOENCODING": "utf-8", **environment}
    shown = b""
    with subprocess.Popen([*PROGRAM, *shlex.split(line)], stdin=theirs, stdout=theirs, stderr=theirs, env=env) as child:
        os.close(theirs)
        with suppress(OSError):  # how Linux says that the other end is closed
            while more := os.read(ours, 65536):
                shown += more
    os.close(ours)
    assert child.returncode == 0, shown
    return shown.decode().replace("\r\n", "\n")


def uncoloured(text):
    return re.sub(r"\x1b\[[0-9;]*m", "", text)
