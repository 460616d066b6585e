"""Where the server meets loading, exports and the terminal."""

import shutil
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest
import rdflib

from prov_memory.memory import session_of

NAME = "http://example.org/draft"
NANOPUB = """
@prefix : <http://example.org/draft#> . @prefix ex: <http://example.org/> .
@prefix np: <http://www.nanopub.org/nschema#> . @prefix prov: <http://www.w3.org/ns/prov#> .
:Head { ex:draft a np:Nanopublication; np:hasAssertion :said; np:hasProvenance :how; np:hasPublicationInfo :info }
:said { ex:fern ex:growsIn ex:PLACE }
:how { :said prov:wasAttributedTo ex:lab }
:info { ex:draft prov:wasAttributedTo ex:lab }
"""


def quads(text, format):
    return set(rdflib.Dataset().parse(data=text, format=format).quads())


def test_each_scope_gets_the_foreign_nanopublication_that_it_loaded_sealed_or_not(served, client, bearer):
    def fetched(scope, method="GET"):
        headers = bearer(scopes=(scope,)) | {"Accept": "application/n-quads"}
        return client.request(method, "/np", params={"iri": NAME}, headers=headers)

    for scope, sealed in (("shade", 0), ("sun", 1)):
        Path("it.trig").write_text(text := NANOPUB.replace("PLACE", scope))
        assert served.scoped(scope).load("it.trig").sealed == sealed
        assert quads(fetched(scope).text, "nquads") == quads(text, "trig")
    served.scoped("sun").erase(NAME, reason="asked")
    assert [fetched(scope, "HEAD").status_code for scope in ("shade", "sun", "neither")] == [200, 404, 404]


def test_export_gives_one_claim_with_its_lineage_what_came_later_and_prov(served, client):
    premise = served.remember("The premise.", source="human")
    guess = served.remember("The guess.", source="model", derived_from=premise)
    aside = served.remember("The aside.", source="human")

    def exported(**options):
        reply = client.get("/api/export", params=options).raise_for_status()
        return reply.headers["content-type"], [claim for claim in (premise, guess, aside) if claim.text in reply.text]

    assert exported(claims=guess.id) == ("application/trig", [premise, guess])
    assert exported(after=guess.id, format="provjson") == ("application/json", [aside])


def test_a_form_may_choose_the_scope_and_a_wrong_method_is_told_the_right_ones(served, client, bearer):
    served.scoped("b").remember("In b.", source="human")
    header = bearer(scopes=("a", "b"))
    asked = [{"query": "ASK { ?claim pm:text ?text }", "scope": scope} for scope in "abc"]
    first, second, other = (client.post("/sparql", data=each, headers=header) for each in asked)
    assert (first.json()["boolean"], second.json()["boolean"], other.status_code) == (False, True, 403)
    reply = client.put("/sparql")
    assert (reply.status_code, reply.headers["allow"]) == (405, "GET, HEAD, POST")


@contextmanager
def interrupted(path, body, headers=None):
    """Serve, post, and press Ctrl+C when the block ends. The server must then end well, and say nothing."""
    line = [sys.executable, "-m", "prov_memory", "serve", "--port", "0", "--timeout-s", "3600"]
    with (
        ThreadPoolExecutor() as pool,
        subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server,
    ):
        try:
            address = server.stdout.readline().split()[-1] + path
            yield server, pool.submit(httpx.post, address, json=body, headers=headers, trust_env=False, timeout=50)
            server.send_signal(signal.SIGINT)
            assert (server.communicate(timeout=30)[1], server.returncode) == ("", 0)
        finally:
            server.kill()


@pytest.mark.skipif(not shutil.which("pgrep"), reason="needs pgrep to see that the query has begun")
def test_ctrl_c_ends_a_running_query(served):
    served.remember("The port is 80.", source="human")
    runaway = "SELECT (COUNT(*) AS ?n) { " + " ".join(f"?s{n} ?p{n} ?o{n} ." for n in range(9)) + " }"
    with interrupted("page/sparql", {"query": runaway, "claims": {}, "times": {}}) as (server, asked):
        workers = ["pgrep", "-P", str(server.pid)]
        while not (asked.done() or subprocess.run(workers, capture_output=True, check=False).stdout):
            time.sleep(0.05)
    assert asked.result().status_code == 503 and "is stopping" in asked.result().text


def test_ctrl_c_cuts_off_a_write_that_waits_for_its_evidence(served):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        served.allow(host=(host := f"127.0.0.1:{silent.getsockname()[1]}"))
        body = {"text": "Seen.", "source": "tool", "evidence": {"type": "url", "url": f"http://{host}/"}}
        with interrupted("api/remember", body):
            fetch, _ = silent.accept()
        fetch.close()
    assert not list(served.claims()) and served.verify().ok


def test_ctrl_c_cuts_off_a_tool_that_waits_for_the_store(served):
    served.remember("The port is 80.", source="human")
    version = "2026-07-28"
    about = {"io.modelcontextprotocol/protocolVersion": version, "io.modelcontextprotocol/clientCapabilities": {}}
    call = {"name": "remember", "arguments": {"text": "It is DNS.", "source": "model"}, "_meta": about}
    body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
    headers = {"MCP-Protocol-Version": version, "Mcp-Method": "tools/call", "Mcp-Name": "remember"}
    with session_of(served).store.ledger.writing(), interrupted("mcp", body, headers) as (_, asked):
        assert not wait([asked], timeout=1).done, asked.result().text
    assert len(list(served.claims())) == 1 and served.verify().ok
