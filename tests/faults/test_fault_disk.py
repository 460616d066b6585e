"""A full disk and missing permissions. Each fault is set in a child, since it binds a whole process."""

from datetime import UTC, datetime

import pytest
from fault_tools import chmod, graph_texts, holds, in_child, no_room_past, notes, obey_permissions, sql, texts

from prov_memory import Horizon, InvalidInputError, Memory, StoreError

NOTES = {"note 0", "note 1", "note 2"}


def add_a_passed_horizon(store):
    with Memory(store, clock=lambda: datetime(2200, 1, 1, tzinfo=UTC)) as memory:
        return memory.remember("the build is red", source="human", horizon=Horizon("2200-01-02")).id


def later():
    return datetime(2200, 1, 3, tzinfo=UTC)


def write_without_room(store):
    with Memory(store) as memory:
        with no_room_past(40_000), pytest.raises(StoreError, match="free space"):
            memory.remember_many(notes("lost", 30))
        assert texts(memory) == NOTES
        memory.remember("with room again", source="human")


def catch_up_without_room(store):
    with Memory(store) as memory:
        memory.remember_many(notes("more", 30))
        with no_room_past(40_000):
            assert graph_texts(memory) == texts(memory)
            with pytest.raises(StoreError, match=r"graph/.*too large.*unharmed"):
                memory.sync()
        memory.sync()


def copy_without_room(store):
    earlier = store.parent / "out.trig"
    earlier.write_text("an earlier export")
    with Memory(store) as memory, no_room_past(1_000):
        with pytest.raises(InvalidInputError, match=r"out\.trig: File too large"):
            memory.export(earlier)
        with open("/dev/full", "wb", buffering=0) as full, pytest.raises(InvalidInputError, match="No space left"):  # noqa: PTH123
            memory.export(full)
        with pytest.raises(StoreError, match=r"no backup was made.*free space"):
            memory.backup(store.parent / "copy")
    assert earlier.read_text() == "an earlier export" and set(store.parent.iterdir()) == {store, earlier}


def erase_with_more_and_more_room(store):
    with Memory(store) as memory:
        secret = memory.remember("zanzibar", source="human")
    refusals = 0
    with Memory(store) as memory:
        while memory.get(secret).status == "active":
            with no_room_past(40_000 * (refusals + 1)):
                try:
                    assert not memory.erase(secret, reason="asked to").bytes_gone
                except StoreError as error:
                    assert "free space" in str(error)
                    refusals += 1
    with Memory(store) as memory:
        assert refusals and memory.get(secret).status == "erased" and not holds(store, "zanzibar")


def open_and_read_without_room(store):
    claim = add_a_passed_horizon(store)
    with no_room_past(0), Memory(store, clock=later) as memory:
        assert memory.get(claim).status == "stale" and graph_texts(memory) == NOTES


@pytest.mark.parametrize(
    "scene",
    [
        write_without_room,
        catch_up_without_room,
        copy_without_room,
        erase_with_more_and_more_room,
        open_and_read_without_room,
    ],
)
def test_a_full_disk(store, scene):
    in_child(scene, store)
    with Memory(store) as memory:
        assert texts(memory) >= NOTES and memory.verify().ok


def use_read_only(store, claim):
    obey_permissions()
    with Memory(store, clock=later) as memory:
        assert memory.get(claim).status == memory.why(claim).claim.status == "stale"
        assert len(memory.recall("note")) == 3 and graph_texts(memory) == NOTES and memory.verify().ok
        assert memory.export(store.parent / "out.trig") == memory.backup(store.parent / "copy") == 4
        for write in (lambda: memory.remember("x", source="human"), lambda: memory.erase(claim, reason="asked to")):
            with pytest.raises(StoreError, match=f"{store} is read-only for this user"):
                write()
        with pytest.raises(StoreError, match=r"graph/.*Permission denied"):
            memory.sync()
        chmod("u+w", store)
        memory.remember("writable again", source="human")
        assert graph_texts(memory) == NOTES | {"writable again"}


def test_a_read_only_store_is_read_with_the_horizons_that_have_passed(store):
    claim = add_a_passed_horizon(store)
    chmod("a-w", store)
    in_child(use_read_only, store, claim)
    with Memory(store) as memory:
        assert memory.get(claim).status == "stale" and memory.verify().ok


def read_only_texts(store):
    obey_permissions()
    with Memory(store) as memory:
        return texts(memory)


def test_a_reader_without_the_right_to_write_sees_what_is_still_in_the_log(store):
    with Memory(store) as memory:
        memory.remember("in the log", source="human")
        chmod("a-w", store)
        assert in_child(read_only_texts, store) == NOTES | {"in the log"}
        chmod("u+w", store)


@pytest.mark.parametrize(("name", "message"), [("ledger.sqlite", "may not read"), (".", "Permission denied")])
def test_an_unreadable_ledger_is_named(store, name, message):
    (store / name).chmod(0)
    with pytest.raises(StoreError, match=message):
        in_child(read_only_texts, store)
    chmod("u+rwX", store)


def query_and_write(store):
    obey_permissions()
    with Memory(store) as memory:
        memory.remember("one more", source="human")
        return graph_texts(memory)


@pytest.mark.parametrize("name", ["graph", "graph/CURRENT", "graph.lock"])
def test_an_unreadable_graph_stops_nothing(store, name):
    (store / name).touch()
    (store / name).chmod(0)
    assert in_child(query_and_write, store) == NOTES | {"one more"}
    chmod("u+rwX", store)


def use_old_and_read_only(store):
    obey_permissions()
    with Memory(store) as memory:
        assert texts(memory) == graph_texts(memory) == NOTES and len(memory.recall("note")) == 3
        chmod("u+w", store)
        memory.remember("writable again", source="human")
        assert len(memory.recall("note writable")) == 4 and memory.verify().ok


def test_a_store_of_an_earlier_version_opens_where_it_cannot_be_upgraded(store):
    sql(store, "UPDATE meta SET value = 1 WHERE key = 'views'")
    sql(store, "DROP TABLE totals")
    chmod("a-w", store)
    in_child(use_old_and_read_only, store)
