"""A `Selection` as SQL."""

from collections.abc import Collection
from typing import Any

from prov_memory.model.filters import Selection
from prov_memory.model.text import digest
from prov_memory.model.times import micros
from prov_memory.model.values import Scalar, Value
from prov_memory.storage.sql import within

_CAPTURE = "(c.kind = 'utterance' OR (c.method = 'captured' AND c.message IS NOT NULL))"  # see Statement.is_capture


def selected(selection: Selection, scopes: Collection[str] | None) -> tuple[str, list[Any]]:
    """The query for the entry and the state of each matching claim, to which conditions can be added."""
    joins, where, values = conditions(selection, scopes)
    state = column_then("state", selection)
    return f"SELECT entry, {state} FROM claims c JOIN entries e ON e.seq = c.seq {joins} WHERE {where}", values


def conditions(selection: Selection, scopes: Collection[str] | None) -> tuple[str, str, list[Any]]:
    """The joins, the condition and its parameters, for `claims c`."""
    joins, tests = "", []
    values: list[Any] = []
    if selection.as_of:
        joins = "LEFT JOIN past p ON p.seq = c.seq AND p.since <= ? AND ? < p.until"
        tests.append("coalesce(p.since, c.since) <= ?")
        values += [micros(selection.as_of)] * 3
    status, starts, ends = (column_then(name, selection) for name in ("status", "starts", "ends"))
    sets: dict[str, Collection[str] | None] = {
        "c.scope": scopes,
        status: selection.statuses,
        "c.source": selection.sources,
        "c.kind": selection.kinds,
        "c.method": selection.methods,
        column_then("subject", selection): selection.subjects,
    }
    names = {"asserter": selection.by, "agent": selection.agent, "principal": selection.principal}
    sets |= {
        f"c.{column}": [name] for column, name in (names | {"conversation": selection.conversation}).items() if name
    }
    for column, allowed in sets.items():
        condition, parameters = within(column, allowed)
        tests.append(condition)
        values += parameters
    if selection.at:
        tests.append(f"{starts} <= ? AND ? < {ends}")
        values += [micros(selection.at)] * 2
    if selection.external:
        tests.append("c.kind != 'hypothesis' AND NOT (c.kind = 'utterance' AND c.source = 'model')")
    if selection.captures is not None:
        condition, parameters = within("c.source", selection.captures)
        tests.append(f"(NOT {_CAPTURE} OR {condition})")
        values += parameters
    if selection.bearing:
        tests.append(column_then("bears", selection))
    for item in selection.metadata:
        tests.append("c.seq IN (SELECT seq FROM tags WHERE tag = ?)")
        values.append(tag_of(*item))
    return joins, " AND ".join(tests), values


def column_then(name: str, selection: Selection) -> str:
    """A column that changes over time, as it was at the selection's `as_of`. An erased claim always was."""
    erased = (
        "WHEN c.erased THEN 'erased' " if name == "status" else "WHEN c.erased THEN FALSE " if name == "bears" else ""
    )
    return f"CASE {erased}WHEN p.seq IS NULL THEN c.{name} ELSE p.{name} END" if selection.as_of else f"c.{name}"


def tag_of(key: str, value: Scalar) -> str:
    """How a metadata entry is filed."""
    return digest(
        key, type(value) in (str, bool) and type(value).__name__, value is not None and Value.of(value).lexical
    )
