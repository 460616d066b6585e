"""The life cycle on services whose default graph is the union of their graphs: Virtuoso, and Oxigraph set that way."""

import pytest
from test_remote_answers import AWKWARD, PERSON, story
from test_remote_faults import has_secret, secret

from prov_memory import ALL_SCOPES, InvalidInputError, Memory, StoreError
from prov_memory.graph.service import Service

THEIRS = 'INSERT DATA { GRAPH <urn:x:theirs> { <urn:x:a> <urn:x:p> "payroll" } }'


@pytest.fixture(params=["virtuoso", "virtuoso with a default graph", "oxigraph union"])
def engine(request):
    """A service, and the URL to give for it."""
    if request.param == "oxigraph union":
        with request.getfixturevalue("oxigraph")("--union-default-graph") as service:
            yield service, service.url
    else:
        service = request.getfixturevalue("virtuoso")
        yield service, service.url + ("" if request.param == "virtuoso" else "?default-graph-uri=urn:x:memory")


def rows(memory, query, bindings=None):
    """Virtuoso gives a boolean that it has computed as 1 or 0, which Python holds equal."""
    return sorted(memory.sparql(query, bindings), key=repr)


def test_the_life_cycle(engine, tmp_path, clock):
    service, url = engine
    service.update(THEIRS)
    with (
        Memory(tmp_path / "store", reads=ALL_SCOPES, clock=clock, graph=url) as there,
        Memory(tmp_path / "store", reads=ALL_SCOPES, clock=clock) as here,
    ):
        claim = secret(there)
        seen, old, guess = story(there, clock)
        differing = []
        for query in here.queries():
            given = {"claim": old if query.name == "edits" else seen if query.name == "dependents" else guess}
            given |= {"subject": "Sam", "since": seen.recorded_at}
            given = {each.name: given.get(each.name, clock.now) for each in query.parameters}
            if not rows(there, query.name, given) == rows(here, query.name, given) != []:
                differing.append(query.name)
        assert differing == []
        assert there.why(guess) == here.why(guess) and there.conflicts() == here.conflicts() != ()
        assert [row["city"] for row in there.sparql("SELECT ?city { id:sam property:city ?city }")] == ["Oslo"]
        both = "SELECT ?city ?class { ?c pm:source ?class GRAPH ?c { id:sam property:city ?city } }"
        assert rows(there, both) == rows(here, both) and len(rows(here, both)) == 3
        assert there.sparql("ASK { ?c pm:text ?text }", {"text": AWKWARD})
        built = "CONSTRUCT WHERE { ?s pm:text ?text }"
        assert set(there.sparql(built)) == set(here.sparql(built))
        assert there.verify().ok and has_secret(service.dump())

        assert there.erase(claim, reason="asked").bytes_gone
        assert not has_secret(left := service.dump()) and "payroll" in left and "Sam is in Oslo." in left
        there.retract(seen, **PERSON)
        there.sync(rebuild=True)
        assert there.verify().ok and not there.sparql("ASK { ?c pm:status pm:Active }", {"c": seen})


@pytest.mark.parametrize("name", ["why", "sources"])
def test_no_row_rests_on_virtuosos_last_distinct(virtuoso, tmp_path, clock, name):
    """With unbound variables in the rows, that lets a repeat through in some databases and not in others."""
    with Memory(":memory:", reads=ALL_SCOPES, root=tmp_path, clock=clock, graph=virtuoso.url) as memory:
        *_, guess = story(memory, clock)
        (query,) = (each.text for each in memory.queries() if each.name == name)
        found = list(map(repr, memory.sparql(query.replace("SELECT DISTINCT", "SELECT", 1), {"claim": guess})))
        assert len(found) == len(set(found)) > 1


def test_a_literal_that_the_service_cannot_hold_stops_nothing(virtuoso):
    with Memory(":memory:", reads=ALL_SCOPES, graph=virtuoso.url) as memory:
        huge = memory.remember("Huge.", source="human", subject="n", predicate="is", value=2**70)
        memory.remember("Fine.", source="human", subject="m", predicate="is", value=7)
        query = "SELECT ?n { ?s property:is ?n } ORDER BY ?s"
        assert [row["n"] for row in memory.sparql(query)] == [7, str(2**70)] and memory.verify().ok
        memory.retract(huge, **PERSON)
        assert [row["n"] for row in memory.sparql(query)] == [7]
        assert memory.erase(huge, reason="asked").bytes_gone and str(2**70) not in virtuoso.dump()


def test_late_requests_change_nothing_on_virtuoso(virtuoso, monkeypatch):
    sent, update = [], Service.update
    monkeypatch.setattr(Service, "update", lambda self, text, seconds: sent.append(text) or update(self, text, seconds))
    with Memory(":memory:", graph=virtuoso.url) as memory:
        claim = secret(memory)
        memory.sync()
        late = list(sent)
        memory.erase(claim, reason="asked")
        before = sorted(virtuoso.dump().splitlines())
        for request in late:
            virtuoso.update(request)
        assert sorted(virtuoso.dump().splitlines()) == before and not has_secret(virtuoso.dump())


def test_virtuosos_own_words_and_limits_are_passed_on(virtuoso):
    with Memory(":memory:", reads=ALL_SCOPES, graph=virtuoso.url) as memory:
        memory.remember_many({"text": f"Note {number}.", "source": "human"} for number in range(6))
        with pytest.raises(StoreError, match="only a part of an answer"):
            memory.sparql("SELECT ?a { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }")
        with pytest.raises(InvalidInputError, match=r"lacks its predicate or its object\n.*\n *\^"):
            memory.sparql("SELECT * { ?s ?p }")
        virtuoso.sql("REVOKE SPARQL_UPDATE FROM \"SPARQL\"; DB.DBA.RDF_DEFAULT_USER_PERMS_SET ('nobody', 1);")
        try:
            secret(memory)
            with pytest.raises(StoreError, match=r"Virtuoso \w+ Error") as refused:
                memory.sync()
        finally:
            virtuoso.allow_updates()
        assert not has_secret(str(refused.value))
