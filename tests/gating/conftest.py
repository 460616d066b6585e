import pytest


@pytest.fixture
def call(memory):
    """Calls a tool as a model would, and fails on a refusal."""

    def run(name, **arguments):
        reply = memory.tools().call(name, arguments)
        assert not reply.is_error, reply.text
        return reply

    return run


@pytest.fixture
def store(call, memory):
    """Remembers through the gate, and gives the claims."""
    return lambda text, source, **more: [
        memory.get(each["id"]) for each in call("remember", text=text, source=source, **more).data["claims"]
    ]


@pytest.fixture
def said(memory):
    """Captures a turn of the person."""
    return lambda text: memory.ingest([{"role": "user", "name": "Sam", "content": text}], user_is_human=True).claims[0]


@pytest.fixture
def ran(memory):
    """Captures a tool's result."""
    return lambda text, tool="pytest": memory.ingest([{"role": "tool", "name": tool, "content": text}]).claims[0]
