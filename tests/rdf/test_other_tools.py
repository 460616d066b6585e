"""Exports and answers, read by other people's programs."""

import io
import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pyoxigraph as ox
import pytest
import rdflib
from rdflib.collection import Collection
from rdflib.compare import isomorphic
from rdflib.namespace import OWL, PROV, RDF, RDFS

import prov_memory
from prov_memory import InvalidInputError, Memory, Message, NotFoundError
from prov_memory.rdf import resources, results
from prov_memory.rdf.vocab import PM

MARKUP = 'x"]; n0 -> n9 [label="\\N \\" <b>&amp;</b> `*a*` #35; $$b$$ fa:fa-car """ %%{init}%%\r\nclick n0 \x1b[2J é \\'


def program(name, *arguments, text=None):
    if not shutil.which(name):
        pytest.skip(f"needs the program {name}")
    done = subprocess.run([name, *arguments], input=text, capture_output=True, encoding="utf-8", check=True)
    assert done.stderr == ""
    return done.stdout


def restored(memory, **keywords):
    memory.export("part.trig", **keywords)
    with Memory(":memory:") as other:
        other.load("part.trig")
        return {claim.text: claim.status for claim in other.claims()}


def test_export_by_claim_class_scope_and_time(memory):
    seen = memory.remember("seen", source="human", evidence=Message("look"))
    guess = memory.remember("guess", source="model", derived_from=seen)
    memory.remember("further", source="model", derived_from=guess)
    last = memory.remember("apart", source="human")
    memory.scoped("other").remember("elsewhere", source="human")
    memory.retract(seen, source="human", reason="no")
    assert restored(memory, claims=guess.id) == {"seen": "retracted", "guess": "unsupported"}
    assert set(restored(memory, claims=[guess, last], sources="human")) == {"apart"}
    assert set(restored(memory, sources="human")) == {"seen", "apart"}
    assert set(restored(memory, as_of=guess.recorded_at)) == {"seen", "guess"}
    assert set(restored(memory, after=guess.recorded_at, sources="human")) == {"apart"}
    assert "elsewhere" not in restored(memory) and memory.scoped("other").export("other.nq") == 1
    assert memory.export("none.nq", claims=[]) == 0
    with pytest.raises(NotFoundError):
        memory.scoped("other").export("hidden.nq", claims=guess)
    assert not Path("hidden.nq").exists()


@pytest.mark.parametrize(("file", "syntax"), [("a.trig", "trig"), ("a.nq", "nquads"), ("a.jsonld", "json-ld")])
def test_rdflib_and_rapper_read_the_exports(full, file, syntax):
    full.export(file, state=True)
    quads = set(ox.parse(path=file))
    assert len(set(rdflib.Dataset().parse(file, format=syntax).quads())) == len(quads) > 1000
    if syntax != "json-ld":
        assert set(ox.parse(program("rapper", "-q", "-i", syntax, "-o", "nquads", file), ox.RdfFormat.N_QUADS)) == quads


@pytest.mark.parametrize("name", results.RESULT_FORMATS)
def test_results_in_the_standard_formats(memory, name):
    text = 'a,"b"\r\n\t<é> \\'
    query = 'SELECT * { VALUES (?a ?b) { (pm:Tool 1.5) (UNDEF "c"@en) } BIND (BNODE() AS ?node) FILTER BOUND(?text) }'
    read = rdflib.query.Result.parse(io.BytesIO(memory.sparql(query, {"text": text}, format=name)), format=name)
    assert sorted((str(row.a), str(row.b), str(row.text)) for row in read) == [
        ("None", "c", text),
        (PM + "Tool", "1.5", text),
    ]
    assert all(isinstance(row.node, rdflib.BNode) for row in read)
    assert b"true" in memory.sparql("ASK {}", format=name)


@pytest.mark.parametrize("name", results.RDF_FORMATS)
def test_graphs_in_the_standard_formats(memory, name):
    memory.remember('a "b"\r\n<é>', source="model")
    query = "CONSTRUCT { ?c pm:note [ pm:text ?t ; pm:source ?s ] } { ?c pm:text ?t ; pm:source ?s }"
    read = rdflib.Graph().parse(data=memory.sparql(query, format=name), format=results.MEDIA_TYPES[name])
    assert len(read) == 3 and isomorphic(read, memory.sparql(query))


@pytest.mark.parametrize(
    ("query", "name", "message"),
    [
        ("ASK {}", "turtle", "use one of: json, xml, csv, tsv"),
        ("CONSTRUCT WHERE { ?s ?p ?o }", "csv", "use one of: turtle"),
        ("ASK {}", "yaml", "not a format"),
        ("CONSTRUCT { pm:Tool <urn:x/1> 1 } {}", "rdfxml", "does not end in an XML name.*use turtle"),
    ],
)
def test_a_format_that_cannot_hold_the_answer(memory, query, name, message):
    with pytest.raises(InvalidInputError, match=message):
        memory.sparql(query, format=name)


@pytest.mark.parametrize(("file", "syntax"), [("a.prov.json", "json"), ("a.provn", "provn")])
def test_prov_has_every_relation_and_every_label(full, file, syntax):
    model = pytest.importorskip("prov.model")
    full.scoped("default", agent="-a b/é.").remember(MARKUP, source="model", by="..")
    assert full.export(file) == full.export("a.nq")
    document = model.ProvDocument.deserialize(content=Path(file).read_bytes().decode(), format=syntax)
    kinds = {"Revision": "wasRevisionOf", "Quotation": "wasQuotedFrom", "PrimarySource": "hadPrimarySource"}
    found = set()
    for relation in document.get_records(model.ProvRelation):
        names = [model.PROV_N_MAP[relation.get_type()], *(kinds[t.localpart] for t in relation.get_asserted_types())]
        found |= {(name, *(end.uri for end in relation.args[:2])) for name in names}
        assert all(document.get_record(end) for end in relation.args[:2])
    stated = {
        (quad.predicate.value.removeprefix(str(PROV)), quad.subject.value, quad.object.value)
        for quad in ox.parse(path="a.nq")
        if quad.predicate.value.startswith(str(PROV)) and isinstance(quad.object, ox.NamedNode)
    }
    assert found == stated and len({name for name, *_ in found}) >= 9
    entities = {entity.identifier.uri: entity for entity in document.get_records(model.ProvEntity)}
    for claim in full.claims():
        said = {key.localpart: value for key, value in entities[claim.iri].attributes}
        assert (said["label"], said["text"]) == (str(claim), claim.text)
        assert (said["source"].localpart, said["status"].localpart) == (claim.source.title(), claim.status.title())


def test_prov_leaves_out_what_is_hidden_or_not_accepted(memory, clock):
    pytest.importorskip("prov.model")
    with Memory(":memory:", clock=clock) as theirs:
        theirs.remember("unaccepted", source="human")
        theirs.export("theirs.trig")
    hidden = memory.scoped("private").remember("merger", source="human")
    memory.scoped("default", reads=["private"]).remember("visible", source="model", derived_from=hidden)
    memory.load("theirs.trig")
    memory.export("a.provn")
    assert re.findall("unaccepted|merger|visible", Path("a.provn").read_text("utf-8")) == ["visible"] * 2


@pytest.fixture
def lineage(memory):
    hidden = memory.scoped("private").remember("merger", source="human")
    seen = memory.remember("seen", source="human", evidence=Message(MARKUP))
    guess = memory.scoped("default", reads=["private"]).remember(MARKUP, source="model", derived_from=[seen, hidden])
    return memory.why(guess)


def words(lineage):
    """What the boxes should say, without spaces."""
    shown = [str(lineage.claim), str(lineage.claims[0]), str(lineage.evidence[0]), "(a premise outside your view)"]
    return sorted("".join(text.split()) for text in shown)


def test_graphviz_draws_the_text_as_text(lineage):
    drawn = ElementTree.fromstring(program("dot", "-Tsvg", text=lineage.to_dot()))
    boxes = [[t.text for t in box.findall("{*}text")] for box in drawn.findall(".//{*}g[@class='node']")]
    assert sorted("".join("".join(box).split()) for box in boxes) == words(lineage)
    assert len(drawn.findall(".//{*}g[@class='edge']")) == 3


def test_mermaid_has_no_sign_of_the_text_bare(lineage):
    chart = lineage.to_mermaid()
    boxes = [box.replace("<br/>", "") for box in re.findall(r'^ +n\d\[/?"(.*)"/?\]:::\w+$', chart, re.M)]
    assert not re.search(r"""["<>&`*_$:%#;\\(]""", re.sub(r"#\d+;", "", "".join(boxes)))
    decoded = [re.sub(r"#(\d+);", lambda m: chr(int(m[1])), box) for box in boxes]
    assert sorted("".join(box.split()) for box in decoded) == words(lineage)
    assert len(re.findall(r"^ +n\d -->", chart, re.M)) == 3


@pytest.fixture
def prov_o(shared):
    return rdflib.Graph().parse(shared / "prov" / "prov-o.ttl")


def test_every_prov_term_that_we_name_exists(prov_o):
    files = [*Path(prov_memory.__file__).parent.rglob("*.py")]
    files += [path for name in ("ontology", "shapes", "queries") for path in resources.folder(name).iterdir()]
    used = {name for path in files for name in re.findall(r"\bprov:(\w+)", path.read_text("utf-8"))}
    assert (
        len(used) > 15
        and {name for name in used if (rdflib.URIRef(f"{PROV}{name}"), RDF.type, None) not in prov_o} == set()
    )


def test_prov_terms_keep_to_their_domains_and_ranges(full, prov_o):
    """Each thing gets every class that a statement implies, and those must agree on one sort of PROV."""
    schema = prov_o + rdflib.Graph().parse(resources.folder("ontology") / "prov-memory.ttl")
    full.confirm(next(full.claims()), source="human", reason="I checked")
    full.erase(full.remember("gone", source="human"), reason="asked")
    statements = {quad[:3] for quad in full.to_rdflib().quads()}
    sorts = {PROV.Entity, PROV.Activity, PROV.Agent}

    def sorts_of(*classes):
        return sorts & {above for each in classes for above in schema.transitive_objects(each, RDFS.subClassOf)}

    def allowed(predicate, side):
        for above in schema.transitive_objects(predicate, RDFS.subPropertyOf):
            for each in schema.objects(above, side):
                union = schema.value(each, OWL.unionOf)
                if found := sorts_of(*(Collection(schema, union) if union else [each])):
                    yield found

    possible = {}
    for subject, predicate, value in statements:
        demands = [(subject, each) for each in allowed(predicate, RDFS.domain)]
        demands += [(value, each) for each in allowed(predicate, RDFS.range)]
        demands += [(subject, sorts_of(value))] if predicate == RDF.type and sorts_of(value) else []
        for thing, each in demands:
            possible[thing] = possible.get(thing, sorts) & each
            assert possible[thing] and isinstance(thing, rdflib.URIRef), (thing, predicate)
        if predicate in PROV and isinstance(value, rdflib.Literal):
            assert (predicate, RDF.type, OWL.DatatypeProperty) in prov_o
            assert prov_o.value(predicate, RDFS.range) in (None, value.datatype)
    assert len(possible) > 100
    for below, above in schema.subject_objects(RDFS.subPropertyOf):
        for side in (RDFS.domain, RDFS.range) if below.startswith(PM) and above in PROV else ():
            assert all(sorts_of(schema.value(below, side)) & each for each in allowed(above, side)), below
