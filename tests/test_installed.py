"""The package works away from the checkout, with the ontology, shapes and queries inside it."""

import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

REPO = Path(__file__).resolve().parent.parent
PIP = [sys.executable, "-m", "pip", "--quiet"]
OFFLINE = ["--no-deps", "--no-index", "--no-build-isolation"]


@pytest.fixture(params=["wheel", "git"])
def installed(request, tmp_path):
    """Runs Python with the installed copy ahead of the checkout."""
    source = f"git+{REPO.as_uri()}"
    if request.param == "wheel":
        subprocess.run([*PIP, "wheel", *OFFLINE, REPO], check=True)
        (source,) = tmp_path.glob("*.whl")
    elif not (REPO / ".git").exists():
        pytest.skip("this copy is not a git repository")
    subprocess.run([*PIP, "install", *OFFLINE, "--target", "site", source], check=True)
    environment = {**os.environ, "PYTHONPATH": str(tmp_path / "site")}
    return lambda *arguments: subprocess.check_output([sys.executable, *arguments], env=environment, text=True)


def test_a_real_transcript_goes_in_and_comes_back_labelled(shared, installed, tmp_path):
    def run(*arguments):
        return installed("site/bin/prov-memory", *arguments)

    shapes = installed("-c", "from prov_memory.rdf import resources; print(resources.folder('shapes'))").strip()
    assert Path(shapes) == tmp_path / "site" / "prov_memory" / "data" / "shapes"
    assert (Path(shapes).parent / "ontology" / "prov-memory.ttl").exists() and (
        Path(shapes).parents[1] / "py.typed"
    ).exists()

    report = json.loads(run("ingest", shared / "transcripts" / "openai-airline-1.json", "--user-is-human", "--json"))
    classes = Counter(claim["source"] for claim in report["claims"])
    assert classes["human"] == 8
    assert {"[human", "[model", "[tool"} <= {
        line.split()[0] for line in run("recall", "payment").splitlines() if line.strip()
    }
    observed = next(claim for claim in report["claims"] if claim["source"] == "tool")
    assert "(evidence · get_user_details" in run("why", observed["id"])
    counts = json.loads(run("sparql", "SELECT ?s (COUNT(?c) AS ?n) { ?c pm:source ?s } GROUP BY ?s", "--json"))
    assert {row["s"].partition("#")[2].lower(): row["n"] for row in counts["rows"]} == classes
    run("export", "out.trig")
    assert observed["iri"].partition("#")[0] in (tmp_path / "out.trig").read_text()
