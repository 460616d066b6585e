"""Seven things that a user must be able to trust, each through Python, the command line, MCP and HTTP.

One store, one `prov-memory mcp` and one `prov-memory serve` run throughout, and each test has a topic of its own.
"""

import json
import os
import subprocess
import sys
from functools import partial

import pytest

from prov_memory import File, Memory, Message, ProvMemoryError

PERSON = {"source": "human", "reason": "I checked"}


class Python:
    """Each way in answers `ask(call, **arguments)` with the text that its user gets, or with the refusal."""

    def __init__(self, memory):
        self.memory = memory

    def ask(self, call, **arguments):
        try:
            return str(getattr(self.memory, call)(**arguments))
        except ProvMemoryError as error:
            return str(error)


class CommandLine:
    def __init__(self, memory):
        self.line = [sys.executable, "-m", "prov_memory", "--store", str(memory.path), "--root", str(memory.root)]
        self.line += ["--scope", memory.scope, "--principal", "reviewer"]

    def ask(self, call, **arguments):
        done = subprocess.run([*self.line, call, *arguments.values()], capture_output=True, text=True, check=False)
        return done.stdout + done.stderr


class Mcp:
    def __init__(self, call_tool):
        self.call_tool = call_tool

    def ask(self, call, **arguments):
        return self.call_tool(call, arguments).content[0].text


class Http:
    def __init__(self, client):
        self.client = client

    def ask(self, call, **arguments):
        return json.dumps(self.client.get(f"/api/{call}", params=arguments).json(), ensure_ascii=False)


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    """The handle that writes. Every reader is somebody else, who may read this scope alone."""
    root = tmp_path_factory.mktemp("project")
    with Memory(root / "store", root=root, scope="team", agent="coder", principal="alice") as memory:
        yield memory


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    """For the servers, which start before the first test has its own."""
    own = {name: value for name, value in os.environ.items() if not name.startswith(("PROV_MEMORY_", "XDG_"))}
    return own | {"HOME": str(tmp_path_factory.mktemp("home"))}


@pytest.fixture(scope="module")
def python(team):
    return Python(team.scoped("team", principal="reviewer"))


@pytest.fixture(scope="module")
def cli(team):
    return CommandLine(team)


@pytest.fixture(scope="module")
def mcp(cli, environment):
    sdk = pytest.importorskip("mcp", reason="needs the mcp extra")
    from anyio.from_thread import start_blocking_portal

    server = sdk.StdioServerParameters(command=cli.line[0], args=[*cli.line[1:], "mcp"], env=environment)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(sdk.Client(server)) as client:
        yield Mcp(partial(portal.call, client.call_tool))


@pytest.fixture(scope="module")
def http(cli, environment):
    pytest.importorskip("uvicorn", reason="needs the server extra")
    import httpx

    token = subprocess.check_output([*cli.line, "token", "create"], text=True, env=environment).strip()
    line, headers = [*cli.line, "serve", "--port", "0", "--require-token"], {"Authorization": f"Bearer {token}"}
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True, env=environment) as server:
        try:
            address = server.stdout.readline().split()[-1]
            with httpx.Client(base_url=address, headers=headers, trust_env=False, timeout=30) as client:
                yield Http(client)
        finally:
            server.terminate()


@pytest.fixture(params=["python", "cli", "mcp", "http"])
def reader(request):
    return request.getfixturevalue(request.param)


def labels(reader, query):
    """What a recall gives: each claim's text, and the label that comes with it."""
    said = reader.ask("recall", query=query)
    lines = (json.loads(said)["text"] if isinstance(reader, Http) else said).splitlines()
    return {text: label for label, _, text in (line[1:].partition("] ") for line in lines if line.startswith("["))}


@pytest.fixture(scope="module")
def timeout(team):
    """A direction, a reading of a file, and a guess that rests on the reading."""
    (team.root / "config.yaml").write_text("name: api\nupload_timeout: 30\n")
    told = team.remember("Never raise the timeout on a Friday.", source="human", kind="direction")
    seen = team.remember(
        "The timeout is 30 s.", source="tool", evidence=File("config.yaml", quote="upload_timeout: 30")
    )
    return told, seen, team.remember("The timeout is probably too low.", source="model", derived_from=seen)


def test_1_a_reviewer_can_open_a_claims_evidence(reader, timeout):
    _, seen, guess = timeout
    lineage = reader.ask("why", claim=guess.id)
    assert seen.text in lineage and "config.yaml:2" in lineage and "upload_timeout: 30" in lineage


def test_2_statement_and_inference_are_told_apart(reader, timeout):
    found = labels(reader, "timeout")
    told, seen, guess = (found[claim.text] for claim in timeout)
    assert told.startswith("human · direction") and seen.startswith("tool · observation")
    assert guess.startswith("model · hypothesis") and 'hedged "probably"' in guess
    assert ["unverified" in label for label in (told, seen, guess)] == [False, False, True]


@pytest.fixture(scope="module")
def refunds(team):
    """Two people disagree, and a model has a third view."""
    about = {"subject": "refunds", "predicate": "window in days"}
    team.remember("Refunds take 60 days.", source="model", value=60, **about)
    return [
        team.remember(f"Refunds take {days} days.", source="human", by=who, value=days, **about)
        for who, days in (("alice", 30), ("bob", 14))
    ]


def test_3_a_material_contradiction_surfaces(reader, refunds):
    found = labels(reader, "refunds")
    assert found.keys() == {claim.text for claim in refunds}
    assert all("DISPUTED" in label for label in found.values())
    conflicts = reader.ask("conflicts")
    assert "Which is right" in conflicts and all(claim.text in conflicts for claim in refunds)


BELIEVED = """SELECT ?text { ?claim pm:text ?text ; pm:status pm:Active FILTER CONTAINS(?text, "hosted") }"""


@pytest.fixture(scope="module")
def hosting(team):
    """A claim that was summarised, built on and queried, and then corrected."""
    wrong = team.remember(
        "We are hosted in Frankfurt.", source="human", subject="us", predicate="city", value="Frankfurt"
    )
    summary = team.summarize([wrong], "All is hosted in Frankfurt.")
    guess = team.remember("Being hosted there, we need German terms.", source="model", derived_from=summary)
    assert len(team.sparql(BELIEVED)) == 3
    return wrong, summary, guess, team.correct(wrong, "We are hosted in Dublin.", value="Dublin", **PERSON).claim


def test_4_a_correction_reaches_recall_summaries_and_capsules(reader, hosting):
    _, summary, _, right = hosting
    assert list(labels(reader, "hosted")) == [right.text]
    assert "corrected" in reader.ask("why", claim=summary.id).lower()
    capsule = reader.ask("capsule")
    assert right.text in capsule and summary.text not in capsule and "German" not in capsule


def test_4_a_correction_reaches_sparql_and_exports(team, cli, hosting, tmp_path):
    assert list(team.sparql(BELIEVED)) == [{"text": "We are hosted in Dublin."}]
    cities = cli.ask("sparql", query="SELECT ?city { id:us property:city ?city }")
    assert "Dublin" in cities and "Frankfurt" not in cities
    cli.ask("export", path=str(tmp_path / "team.trig"))
    with Memory(":memory:", scope="team") as copy:
        copy.load(tmp_path / "team.trig")
        assert [copy.get(claim).status for claim in hosting] == ["corrected", "unsupported", "unsupported", "active"]


def test_4_a_correction_reaches_the_endpoint_and_the_page(http, hosting):
    table = http.client.get("/sparql", params={"query": BELIEVED}, headers={"Accept": "text/csv"})
    assert table.text.splitlines() == ["text", "We are hosted in Dublin."]
    listed = http.client.get("/page/search", params={"q": "hosted"}).json()["items"]
    assert [claim["text"] for claim in listed] == ["We are hosted in Dublin."]


@pytest.fixture(scope="module")
def sams(team):
    """Two people were taken for one, and a conclusion was drawn across them."""
    surgeon = team.remember("Sam is a surgeon.", source="human", subject="Sam")
    pupil = team.remember("Sam is twelve.", source="human", subject="Sam")
    sound = team.remember("Sam may work nights.", source="model", derived_from=surgeon)
    mixed = team.remember("Sam must be a prodigy.", source="model", derived_from=[surgeon, pupil])
    team.split("Sam", {"Sam Lee": surgeon, "Sam Ortiz": pupil}, **PERSON)
    return [surgeon, pupil, sound], mixed


def test_5_an_identity_split_removes_contaminated_claims(reader, sams):
    kept, mixed = sams
    assert labels(reader, "Sam").keys() == {claim.text for claim in kept}
    assert "unsupported" in reader.ask("why", claim=mixed.id).lower()


@pytest.fixture(scope="module")
def budget(team):
    """The team's claim rests on one in another scope, and on a message that its writer keeps back."""
    private = team.scoped("board", principal="carol").remember("The merger empties the budget.", source="human")
    aside = Message("Between us: layoffs.", visibility="hidden")
    writer = team.scoped("team", reads=["board"])
    shared = writer.remember("The budget may shrink.", source="model", derived_from=private, evidence=aside)
    assert private.text in str(writer.why(shared))
    return private, shared


def test_6_provenance_respects_scope(reader, budget):
    private, shared = budget
    lineage, found = reader.ask("why", claim=shared.id), reader.ask("recall", query="budget")
    assert shared.text in lineage and shared.text in found and "outside your view" in lineage
    assert not any(word in lineage + found for word in ("merger", "carol", "board", "layoffs"))
    assert f"there is no claim {private.id}" in reader.ask("why", claim=private.id)


def test_7_it_says_unknown_and_invents_nothing(reader, timeout):
    said = reader.ask("recall", query="Who owns the submarine?")
    assert "Nothing known" in said and "[" not in said.replace("[]", "")
