import pytest

from prov_memory import ALL_SCOPES, Doubt, File, Horizon, Memory, Message, Ref


@pytest.fixture
def full(tmp_path, clock):
    """A store with every type of record, and the awkward literals."""
    (tmp_path / "config.yaml").write_text("timeout: 30\n")
    with Memory(":memory:", agent="coder", principal="alice", reads=ALL_SCOPES, root=tmp_path, clock=clock) as memory:
        person = {"source": "human", "reason": "I checked"}
        seen = memory.remember(
            "timeout: 30", source="tool", method="quoted", evidence=File("config.yaml", quote="timeout: 30")
        )
        guess = memory.remember("It is probably low.", source="model", derived_from=seen, confidence=0.120)
        memory.remember("It is probably low.", source="model", doubts=Doubt("untested"), evidence=Message("slow"))
        memory.remember(
            'a "b" \\ c\r\nd\te\x01 é 明 😀 \\u0041', source="human", metadata={"a": 1.0, "b": None, "c": "x"}
        )
        memory.remember("Report", source="human", kind="commitment", owner="b ob", due="2026-02-01T10:00:00.120+02:00")
        lives = {"subject": "Sam", "predicate": "lives in", "source": "human"}
        berlin = memory.remember("Berlin", value=Ref("Berlin"), horizon=Horizon("2030-01-01", "he stays"), **lives)
        london = memory.remember("London", value="London", by="bob", context=None, **lives)
        memory.remember("Paris", value="Paris", **lives | {"source": "model"})
        memory.revert(memory.resolve(memory.conflicts()[0], keep=london, **person), **person)
        memory.supersede(
            memory.remember("30", subject="t", predicate="is", value=30.0, source="human"), "31", value=31, **person
        )
        memory.retract(memory.remember("wrong", source="human", contradicts=guess), **person)
        memory.narrow(berlin, context="on weekdays", valid_until="2031-01-01", **person)
        memory.correct(seen, "timeout: 3", source="model", reason="a hunch")
        memory.declare("likes", many=True, **person)
        memory.trust("bob", rank=2, subject="Sam", **person)
        memory.merge("Samuel", "Sam", **person)
        memory.scoped("other", reads=["default"]).remember("So Sam commutes.", source="model", derived_from=berlin)
        with Memory(":memory:", base="https://example.org/theirs/", clock=clock) as theirs:
            theirs.remember("from elsewhere", source="human")
            theirs.export(tmp_path / "theirs.trig")
        memory.load(tmp_path / "theirs.trig", accept=True)
        yield memory
