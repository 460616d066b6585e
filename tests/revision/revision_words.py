"""Short ways to say and to read, shared by the revision examples."""

from contextlib import contextmanager

import pytest

from prov_memory import Document, InvalidInputError

HUMAN, RELAYED, TOOL, MODEL = (
    {"source": source, "reason": "I checked"} for source in ("human", "relayed", "tool", "model")
)


def say(memory, source, value, **fields):
    """Where Sam lives. Unless told otherwise, a tool reads it in a document that gives only this value."""
    cited = {"evidence": Document(f"doc:{value}")} if source == "tool" else {}
    fields = {
        "text": f"Sam lives in {value}.",
        "subject": "Sam",
        "predicate": "city",
        "value": value,
        **cited,
        **fields,
    }
    return memory.remember(source=source, **fields)


def infer(memory, text, *premises, **fields):
    return memory.remember(text, source="model", derived_from=premises, **fields)


def statuses(memory, *claims):
    """The claims' statuses now, as one string."""
    return " ".join(memory.get(claim).status for claim in claims)


def values(memory, **filters):
    return sorted(claim.value for claim in memory.recall(**filters))


def rule_for(memory, claim, **who):
    return memory.resolve(claim, keep=claim, **(who or HUMAN))


@contextmanager
def refused(memory, message, error=InvalidInputError):
    """The block raises this error, and writes nothing."""
    before = [change.id for change in memory.changes()]
    with pytest.raises(error, match=message):
        yield
    assert [change.id for change in memory.changes()] == before
