import csv
import io
import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pyoxigraph as ox
import pytest
import rdflib
from cli_driver import data, error, new, out, run

from prov_memory import Document, Memory

CLAIM = "RAk3f9a2Qx_d"


@pytest.fixture
def guess(on_disk):
    on_disk.remember("Never raise the timeout.", source="human", kind="direction", metadata={"n": 1})
    seen = on_disk.remember("The timeout is 30.", source="tool", evidence=Document("config"))
    return on_disk.remember("The timeout is too low \x1b[2J\x9b\u202e.", source="model", derived_from=seen)


@pytest.mark.parametrize(
    "line",
    [
        *("recall", "claims", "changes", "conflicts", "scopes", "sparql classes", "export -", "verify", "sync"),
        *(f"{verb} {CLAIM}" for verb in ("get", "why", "dependents", "history", "retract", "narrow", "confirm")),
        *(f"{verb} {CLAIM} x" for verb in ("correct", "supersede", "feedback")),
        *(f"fulfil {CLAIM}", f"revert {CLAIM}", f"resolve {CLAIM} --keep x", "split a --into b=c", "merge a --into b"),
    ],
)
def test_no_store_is_made(line, tmp_path):
    assert "there is no store" in error(line)
    assert list(tmp_path.iterdir()) == []


def test_a_pipe_gets_the_librarys_text_and_json(on_disk, guess):
    (seen,) = guess.derived_from
    for line, result in {
        "recall the timeout": on_disk.recall("the timeout"),
        f"get {guess.id}": guess,
        f"why {guess.iri}": on_disk.why(guess),
        f"dependents {seen}": on_disk.dependents(seen),
        f"history {guess.id}": on_disk.history(guess),
        "sparql classes": on_disk.sparql("classes"),
    }.items():
        assert out(line) == f"{result}\n"
        assert data(line) == result.to_dict()
    for name in ("claims", "changes"):
        assert out(name) == "".join(f"{each}\n" for each in getattr(on_disk, name)())
        assert data(name) == {"items": [each.to_dict() for each in getattr(on_disk, name)()]}


@pytest.mark.parametrize("line", ["recall --json", "claims --json", "sparql 'CONSTRUCT WHERE { ?c pm:text ?t }'"])
def test_json_and_turtle_hold_no_control_codes(guess, line):
    assert out(line).replace("\n", "").isprintable()


def test_nothing_found(guess):
    assert out("recall zebra") == "Nothing known.\n"
    assert out("conflicts") == ""
    assert data("conflicts") == data("claims --status defeated") == {"items": []}


@pytest.mark.parametrize(
    ("options", "sources"),
    [
        ("--source human --source model", ["human", "model"]),
        ("--kind direction", ["human"]),
        ("--metadata n=1", ["human"]),
        ("--method observed --agent coder --principal alice", ["tool"]),
        ("--audience external", ["human", "tool"]),
        ("--limit 1", ["model"]),
        ("--as-of 2020-01-01", []),
    ],
)
def test_filters(guess, options, sources):
    assert sorted(claim["source"] for claim in data(f"recall {options}")["claims"]) == sources


def test_scopes_and_what_export_leaves_out(guess):
    out("--scope team remember Elsewhere. --source human")
    assert out("scopes") == "default\nteam\n"
    assert data("scopes --prefix t") == {"items": ["team"]}
    assert "Elsewhere" not in out("recall")
    assert "Elsewhere" in out("--reads team recall")
    assert "Left out 1 other scope (team)" in run("export out.nq").stderr
    assert run("--all-scopes export out.nq").stderr == run("--reads team export out.nq").stderr == ""


def test_export_then_load(guess):
    count = data("export out.trig")["records"]
    assert out("export -") == Path("out.trig").read_text("utf-8")
    assert "--format" in error("export - --json --format trig")
    Path("out.jsonld").write_text(json.dumps(data("export -")))
    for file in ("out.trig", "out.jsonld"):
        assert data(f"--store {file}.store load {file}")["added"] == count
        assert out(f"--store {file}.store claims") == out("claims")
    out("--store other remember Mine. --source human")
    assert data("--store other load out.trig")["held"] == count
    assert data("--store other load out.trig --accept")["added"] == count


def test_loading_an_empty_file_is_remarked_on():
    Path("cut.trig").touch()
    assert "cut.trig holds no records" in run("load cut.trig").stderr


def test_verify_fails_on_damage():
    new("Intact. --source human")
    assert "verified" in out("verify")
    assert data("sync --rebuild") == {"rebuilt": True}
    with closing(sqlite3.connect(".prov-memory/ledger.sqlite")) as db, db:
        db.execute("DELETE FROM claims")
    result = run("verify --json")
    assert (result.exit_code, json.loads(result.stdout)["ok"]) == (1, False)
    out("sync --rebuild")
    assert data("verify")["ok"]


def test_a_query_as_text_file_or_standard_input(guess):
    query = "SELECT ?text { ?c pm:source pm:Tool; pm:text ?text }"
    Path("mine.rq").write_text(query, "utf-16")
    Path("classes").write_text("a file does not hide a shipped query")
    assert out(f"sparql '{query}'") == out("sparql mine.rq") == out("sparql -", query) == "text\nThe timeout is 30.\n"
    assert len(data("sparql classes")["rows"]) == 3
    assert out(f"sparql 'ASK {{ ?c pm:text \"{'x' * 5000}\" }}'") == "false\n"
    assert "no such file" in error("sparql missing.rq")
    assert "read-only" in error("sparql 'CLEAR ALL'")


def test_bindings_and_answers(guess):
    assert len(data(f"sparql why --bind claim={guess.id}")["rows"]) == 2
    for term in ("pm:Model", "'<https://w3id.org/prov-memory#Model>'"):
        assert data(f"sparql 'ASK {{ ?c pm:source ?s }}' --bind s={term}") == {"boolean": True}
    assert data("sparql 'SELECT (?n + 1 AS ?m) {}' --bind n=2")["rows"] == [{"m": 3}]
    assert data("sparql 'SELECT (0e0 / 0e0 AS ?m) {}'")["rows"] == [{"m": "NaN"}]
    construct = "sparql 'CONSTRUCT WHERE { ?c pm:text ?t }'"
    for text, syntax in ((out(construct), "turtle"), (out(f"{construct} --json"), "json-ld")):
        assert guess.text in map(str, rdflib.Graph().parse(data=text, format=syntax).objects())


def test_the_store_can_be_named_by_the_environment(monkeypatch):
    monkeypatch.setenv("PROV_MEMORY_STORE", "deep/down")
    claim = new("Here. --source human")
    with Memory("deep/down", create=False) as memory:
        assert memory.get(claim).text == "Here."


def test_the_library_is_listed():
    assert re.search(r"^believed at=TIME +What did the store believe", out("sparql --list"), re.M)
    assert {"why", "mix"} <= {query["name"] for query in data("sparql --list")["items"]}
    assert out("sparql --list stale").startswith("# Which claims are stale")
    assert "--list" in run("sparql").stderr


def test_a_query_in_each_format(guess):
    assert "pm:Model" in out("sparql classes --format table")
    assert json.loads(out("sparql classes --format json"))["head"]["vars"] == ["source", "claims"]
    assert out("sparql believed --bind at=2001-01-01 --format tsv").splitlines() == [
        "?claim\t?source\t?statusThen\t?status\t?text"
    ]
    assert (
        len(rdflib.Graph().parse(data=out("sparql 'CONSTRUCT WHERE { ?c pm:text ?t }' --format rdfxml"), format="xml"))
        == 3
    )
    assert "needs a claim" in error("sparql sources")
    assert "use one of: turtle" in error("sparql 'DESCRIBE pm:Tool' --format table")
    assert "leave out" in error("sparql classes --json --format csv")


def test_no_format_gives_a_spreadsheet_or_a_terminal_a_command():
    texts = ["=1+1", '@SUM(1,"2")', "\t-2+3", "a;=1", "b\u2028=1", "\x1b[2J\x9b\u202e"]
    out("remember-many -", json.dumps([{"text": text, "source": "model"} for text in texts]))
    query = "sparql 'SELECT (-1 AS ?n) ?text { ?c pm:text ?text }' --format"
    _, *rows = csv.reader(io.StringIO(out(f"{query} csv")))
    assert {n for n, _ in rows} == {"-1"} and '"a;=1"' in out(f"{query} csv")
    assert {text for _, text in rows} == {"'=1+1", '\'@SUM(1,"2")', "'\t-2+3", "a;=1", "b\n=1", "\\x1b[2J\\x9b\\u202e"}
    for name in ("tsv", "json", "xml"):
        document = out(f"{query} {name}")
        assert not re.search('[\x1b\x9b\u202e]|\t"[=@]', document)
        read = ox.parse_query_results(document, ox.QueryResultsFormat.from_extension(name))
        assert {row["text"].value.replace("\ufffd", "\x1b") for row in read} == set(texts)


def test_lineage_for_other_tools(guess):
    assert out(f"why {guess.id} --format mermaid").startswith("flowchart")
    assert "[model · hypothesis" in out(f"why {guess.id} --format dot")
    assert "use mermaid or dot" in error(f"why {guess.id} --format png")
    assert out(f"export - --claim {guess.id} --format nquads").count("#Claim>") == 4
    pytest.importorskip("prov")
    assert len(data(f"export - --format provjson --claim {guess.id}")["wasDerivedFrom"]) == 2


def test_changes_as_an_update(guess):
    (follower := ox.Store()).update(update := out("changes --format sparql"))
    out(f"retract {guess.id} --source human --reason no")
    follower.update(out(f"changes --format sparql --after {update.split()[-1]}"))
    assert follower.query("ASK { ?claim ?status <https://w3id.org/prov-memory#Retracted> }")
