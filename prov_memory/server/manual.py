"""The OpenAPI document as a page for people. It has no script, and loads nothing."""

import base64
import hashlib
from collections.abc import Iterator
from html import escape
from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse

from prov_memory.server.schemas import Schema

_STYLE = """
:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif }
body { max-width: 58rem; margin: 2rem auto; padding: 0 1rem }
details { border-top: 1px solid #8884; padding: .5rem 0 }
summary { cursor: pointer } summary code { font-weight: 600; margin-right: .5rem }
th, td { text-align: left; vertical-align: top; padding: .1rem 1.5rem .1rem 0 } th { font: .9rem/1.7 monospace }
"""
_HASH = base64.b64encode(hashlib.sha256(_STYLE.encode()).digest()).decode()
_POLICY = f"default-src 'self'; style-src 'sha256-{_HASH}'; frame-ancestors 'none'"

router = APIRouter()


@router.get("/docs", include_in_schema=False)
def manual(request: Request) -> HTMLResponse:
    """Every operation with its arguments, and then the objects."""
    return HTMLResponse("\n".join(_page(request.app.openapi())), headers={"Content-Security-Policy": _POLICY})


def _page(api: dict[str, Any]) -> Iterator[str]:
    yield '<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
    yield f"<title>prov-memory API</title><style>{_STYLE}</style><h1>prov-memory API</h1>"
    yield '<p>From <a href="openapi.json">openapi.json</a>. A POST takes its arguments as a JSON object; those with * '
    yield "are required. <code>?scope=</code> chooses one of your scopes. MCP is at <code>/mcp</code>.</p>"
    heading = None
    for path, operations in api["paths"].items():
        for method, operation in operations.items():
            if (tag := operation.get("tags", ["Other"])[0]) != heading:
                yield f"<h2>{escape(heading := tag)}</h2>"
            yield f"<details><summary><code>{method.upper()} {escape(path)}</code> {escape(operation['summary'])}"
            yield f"</summary><p>{escape(operation.get('description', ''))}</p>{_table(_arguments(operation))}"
            if gives := _json_of(operation["responses"]["200"]):
                yield f"<p>Gives {_named(gives)}.</p>"
            yield "</details>"
    yield "<h2>Objects</h2>"
    for name, schema in sorted(api["components"]["schemas"].items()):
        about = escape(schema.get("description", "")) or _named(schema)
        yield f'<details><summary><code>{name}</code></summary><p id="{name}">{about}</p>{_table(schema)}</details>'


def _json_of(part: dict[str, Any]) -> Schema:
    schema: Schema = part.get("content", {}).get("application/json", {}).get("schema", {})
    return schema


def _arguments(operation: dict[str, Any]) -> Schema:
    listed = [each for each in operation.get("parameters", ()) if each["name"] != "scope"]
    return _json_of(operation.get("requestBody", {})) or {
        "properties": {each["name"]: each.get("schema") or _json_of(each) for each in listed},
        "required": [each["name"] for each in listed if each.get("required")],
    }


def _table(schema: Schema) -> str:
    rows = (
        f"<tr><th>{escape(name)}{'*' * (name in schema.get('required', ()))}<td>{_named(each)}"
        for name, each in schema.get("properties", {}).items()
    )
    return f"<table>{''.join(rows)}</table>"


def _named(schema: Schema) -> str:
    """A type in a few words, as HTML."""
    if name := schema.get("$ref", "").rpartition("/")[2]:
        return f'<a href="#{name}">{name}</a>'
    if options := schema.get("anyOf") or schema.get("oneOf"):
        return " or ".join(dict.fromkeys(_named(each) for each in options if each.get("type") != "null"))
    if values := schema.get("enum") or ("const" in schema and [schema["const"]]):
        return " | ".join(f"<code>{escape(value)}</code>" for value in values)
    if "items" in schema:
        return f"a list of ({_named(schema['items'])})"
    if members := schema.get("properties"):
        return "{" + ", ".join(f"{escape(name)}: {_named(each)}" for name, each in members.items()) + "}"
    return escape(schema.get("type", "any"))
