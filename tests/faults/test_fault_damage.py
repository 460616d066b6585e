"""Files and rows that were altered or deleted, and clocks that jump."""

import random
import shutil
from contextlib import suppress
from datetime import UTC, datetime

import pytest
from fault_tools import graph_texts, notes, sql, texts

from prov_memory import Horizon, Memory, ProvMemoryError, StoreError


def is_noticed(store):
    """Use a damaged store in every way. Any error but ours fails the test."""
    try:
        memory = Memory(store)
    except StoreError:
        return True
    with memory:
        noticed = not memory.verify().ok
        for call in (
            lambda: [(memory.why(claim), memory.history(claim)) for claim in memory.recall("note")],
            lambda: (list(memory.claims()), list(memory.changes())),
            lambda: memory.export("out.nq"),
            lambda: memory.backup("copy"),
            lambda: memory.remember("note 1", source="human"),
            lambda: memory.erase(scope="default", reason="asked to"),
            lambda: memory.sync(rebuild=True),
        ):
            with suppress(ProvMemoryError):
                call()
    return noticed


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE records SET trig = x'ff00fe'",
        "UPDATE records SET trig = ''",
        "UPDATE records SET trig = 7",
        "UPDATE records SET code = x'ff' WHERE seq = 2",
        "DELETE FROM records WHERE seq = 3",
        "DELETE FROM meta WHERE key = 'origin'",
        "UPDATE meta SET value = 'not an IRI' WHERE key = 'base'",
        "DROP TABLE records",
    ],
)
def test_altered_records_are_noticed(store, statement):
    sql(store, statement)
    assert is_noticed(store)


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE entries SET entry = 7",
        "UPDATE entries SET entry = substr(entry, 1, 50)",
        "UPDATE entries SET entry = CAST(replace(entry, 'note', x'ff') AS BLOB)",
        "UPDATE claims SET state = 'garbage'",
        "UPDATE claims SET wake_at = 5",
        "UPDATE claims SET wake_at = 'soon'",
        "UPDATE feed SET at = 1 << 62",
        "DROP TABLE claims",
    ],
)
def test_altered_views_are_noticed_and_mended(store, statement):
    sql(store, statement)
    with Memory(store) as memory:
        with suppress(StoreError):
            memory.recall("note")
        assert not memory.verify().ok
        memory.sync(rebuild=True)
        assert len(memory.recall("note")) == 3


@pytest.mark.parametrize("kept", [0, 50, 0.5, 0.95])
def test_a_ledger_that_was_cut_short_is_noticed(store, kept):
    whole = (store / "ledger.sqlite").read_bytes()
    (store / "ledger.sqlite").write_bytes(whole[: kept if isinstance(kept, int) else int(len(whole) * kept)])
    assert is_noticed(store)


@pytest.mark.parametrize("seed", range(3))
def test_a_page_of_garbage_is_noticed(store, seed):
    chance, ledger = random.Random(seed), store / "ledger.sqlite"
    with ledger.open("r+b") as file:
        file.seek(4096 * chance.randrange(ledger.stat().st_size // 4096))
        file.write(chance.randbytes(4096))
    assert is_noticed(store)


def test_a_missing_ledger_is_not_taken_for_a_new_store(store):
    (store / "ledger.sqlite").unlink()
    with pytest.raises(StoreError, match="missing or empty"):
        Memory(store)


@pytest.mark.parametrize("pattern", ["*.sst", "MANIFEST-*", "*.log", "CURRENT"])
@pytest.mark.parametrize("harm", ["delete", "overwrite"])
def test_a_graph_with_a_damaged_part_is_rebuilt(store, pattern, harm):
    with Memory(store) as memory:
        memory.remember("one more", source="human")
        memory.sync()
        files = list((store / "graph").glob(pattern))
        for file in files:
            file.unlink() if harm == "delete" else file.write_bytes(b"\xff" * 40 + file.read_bytes()[40:])
        assert files and graph_texts(memory) == texts(memory)
        memory.sync()


def test_a_graph_that_is_deleted_while_open_is_rebuilt(store):
    with Memory(store) as memory:
        graph_texts(memory)
        (store / "graph").rename("gone")  # in one step, as RocksDB may be deleting files of its own
        memory.remember("one more", source="human")
        memory.sync()
        assert graph_texts(memory) == texts(memory) and (store / "graph" / "CURRENT").exists()


def test_a_store_that_is_deleted_while_open_acknowledges_nothing_and_stays_deleted(store):
    with Memory(store) as memory:
        memory.remember("before", source="human")
        shutil.rmtree(store)
        for call in (lambda: memory.remember("after", source="human"), memory.recall, memory.sync):
            with pytest.raises(StoreError, match="deleted or moved while it was open"):
                call()
    assert not store.exists()


def test_a_write_during_which_the_store_is_deleted_is_not_acknowledged(store):
    with Memory(store) as memory, pytest.raises(StoreError, match="deleted or moved"):
        memory.remember_many(notes("lost", 200), progress=lambda *_: shutil.rmtree(store, ignore_errors=True))


def test_an_old_handle_does_not_harm_a_store_that_took_its_place(store):
    with Memory(store) as old:
        old.remember("old", source="human")
        shutil.rmtree(store)
        with Memory(store) as new:
            new.remember("new", source="human")
            with pytest.raises(StoreError, match="replaced while it was open"):
                old.remember("lost", source="human")
            old.close()
            assert sql(store, "SELECT count(*) FROM records") == [(1,)] and graph_texts(new) == {"new"}


def test_an_open_handle_does_not_write_to_a_store_that_was_upgraded(store):
    with Memory(store) as memory:
        sql(store, "PRAGMA user_version = 99")
        with pytest.raises(StoreError, match="newer prov-memory"):
            memory.remember("in the old format", source="human")
    assert sql(store, "SELECT count(*) FROM records") == [(3,)]


def test_a_clock_that_jumps_never_takes_the_store_back(on_disk, clock):
    brief = on_disk.remember("brief", source="human", horizon=Horizon(clock.ahead(days=1)))
    written = []
    for year in (2090, 1970, 1, 2026):
        clock.now = datetime(year, 1, 1, tzinfo=UTC)
        written.append(on_disk.remember(f"in {year}", source="human"))
        assert on_disk.get(brief).status == "stale" and on_disk.recall(str(year)) == written[-1:]
    times = [claim.recorded_at for claim in written]
    assert times == sorted(set(times)) and on_disk.verify().ok
