"""The `sparql` command, and the three shapes of its answer."""

import json
import os
import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING

import click

from prov_memory.cli import inputs, output
from prov_memory.cli.command import command
from prov_memory.cli.run import Run
from prov_memory.model import limits
from prov_memory.model.answers import Rows
from prov_memory.model.names import code_prefix, id_of, is_iri
from prov_memory.model.result import plain
from prov_memory.model.text import one_line
from prov_memory.rdf import resources
from prov_memory.recall.queries import prefixes_of

if TYPE_CHECKING:
    import rdflib


@command(
    "sparql classes",
    "sparql why --bind claim=RAk3f9a2Qx_d",
    "sparql 'SELECT ?text { ?c pm:text ?text; pm:source ?class }' --bind class=pm:Model",
)
@click.argument("query")
@click.option(
    "--bind",
    metavar="NAME=VALUE",
    multiple=True,
    help="Give a variable a value: an id, an IRI, a prefixed name, a number or a string. Repeatable.",
)
@click.option(
    "--timeout-s",
    "timeout_s",
    metavar="SECONDS",
    type=float,
    help=f"Stop the query after this long. Default: {limits.QUERY_SECONDS:g}.",
)
def sparql(run: Run, query: str, bind: tuple[str, ...], timeout_s: float | None) -> None:
    """Run a read-only SPARQL query.

    QUERY is SPARQL, the name of a shipped query, a file, or - for standard input. Prefixes such as pm: and prov: need
    no declaration. SELECT prints a table, or TSV in a pipe; CONSTRUCT and DESCRIBE print Turtle.
    """
    prefixes = prefixes_of(run.memory.base, run.memory.scope)
    bindings = {name: _term(text, prefixes) for name, text in inputs.pairs(bind, "--bind", "NAME=VALUE")}
    answer = run.memory.sparql(inputs.text_of(query) if _is_file(query) else query, bindings, timeout_s=timeout_s)
    if isinstance(answer, bool):
        run.show(output.Said(_cell(answer, {}), {"boolean": answer}))
    elif isinstance(answer, Rows):
        _show_rows(run, answer, prefixes)
    else:
        _show_graph(run, answer, prefixes)


def _is_file(query: str) -> bool:
    if query in resources.queries():
        return False
    meant = query.endswith((".rq", ".sparql")) and "{" not in query and query[:-3] not in resources.queries()
    return query == inputs.DASH or meant or os.path.exists(query)  # noqa: PTH110 (a query may be too long for a Path)


def _term(text: str, prefixes: Mapping[str, str]) -> object:
    prefix, sign, local = text.partition(":")
    if sign and prefix in prefixes and is_iri(iri := prefixes[prefix] + local):
        return iri
    return text[1:-1] if text[:1] + text[-1:] == "<>" and is_iri(text[1:-1]) else inputs.scalar(text)


def _show_rows(run: Run, rows: Rows, prefixes: Mapping[str, str]) -> None:
    if run.as_json:
        run.show(json.loads(json.dumps(rows.to_dict()), parse_constant=str))  # JSON has no NaN and no infinity
    elif output.is_terminal(sys.stdout):
        from prov_memory.cli.terminal import Painter

        cells = ([_cell(value, prefixes) for value in row.values()] for row in rows)
        output.write([Painter().table(rows.variables, cells)])
    else:
        run.show(rows)


def _cell(value: object, prefixes: Mapping[str, str]) -> str:
    """A value for people: a record as its id, which other commands take, and other IRIs with their prefixes."""
    text = "" if value is None else str(value).lower() if isinstance(value, bool) else str(plain(value))
    if is_iri(text):
        if code_prefix(text):
            return id_of(text) + "".join(text.partition("#")[1:]).removesuffix("#assertion")
        for prefix, namespace in prefixes.items():
            if text.startswith(namespace):
                return one_line(f"{prefix}:{text.removeprefix(namespace)}")
    return one_line(text)


def _show_graph(run: Run, graph: "rdflib.Graph", prefixes: Mapping[str, str]) -> None:
    if run.as_json:
        run.show(json.loads(graph.serialize(format="json-ld"), parse_constant=str))
        return
    for prefix, namespace in prefixes.items():
        graph.bind(prefix, namespace)
    output.show_rdf(graph.serialize(format="turtle", encoding="utf-8"))
