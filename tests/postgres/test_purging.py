"""Writing tables anew beside readers and writers, and what that leaves in the server's files."""

import secrets
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import servers
from postgres_tools import files_with

from prov_memory import Memory
from prov_memory.ledger.postgres import dialect, purging
from prov_memory.ledger.postgres.twins import Twin

DEFINITIONS = """SELECT relname || relkind::text || relowner::regrole || coalesce((SELECT string_agg(a::text, ' ')
        FROM aclexplode(relacl) a WHERE grantee != relowner), '') FROM pg_class WHERE relnamespace = %(s)s::regnamespace
    UNION SELECT indexdef FROM pg_indexes WHERE schemaname = %(s)s::text
    UNION SELECT definition FROM pg_views WHERE schemaname = %(s)s::text
    UNION SELECT proname FROM pg_proc WHERE pronamespace = %(s)s::regnamespace
    UNION SELECT conname || pg_get_constraintdef(oid) FROM pg_constraint WHERE connamespace = %(s)s::regnamespace
    UNION SELECT concat(relname, attname, attstattarget, attnotnull, attcollation, attidentity) FROM pg_attribute
        JOIN pg_class c ON c.oid = attrelid WHERE relnamespace = %(s)s::regnamespace AND relkind = 'r'"""


@pytest.fixture(autouse=True)
def _small_tables_get_twins(monkeypatch):
    monkeypatch.setattr(purging, "_SMALL", 0)


@pytest.fixture
def few_tables(monkeypatch):
    """Only the tables in which `secret` leaves its word are purged, which is quicker."""
    monkeypatch.setattr(dialect, "erasable_tables", lambda: ["records", "entries", "claims", "search"])


@pytest.fixture
def db(postgres, team, url):
    with postgres.connect() as connection:
        connection.execute(f"SET search_path = {url.rpartition('=')[2]}")
        yield connection


def definitions(db):
    (schema,) = db.execute("SELECT current_schema()").fetchone()
    return {row for (row,) in db.execute(DEFINITIONS.replace("%(s)s", f"'{schema}'"))}


def identities(db):
    return dict(
        db.execute("SELECT name, to_regclass(name) :: oid FROM unnest(%s::text[]) name", [dialect.erasable_tables()])
    )


def secret(memory):
    word = "zq" + secrets.token_hex(6)
    said = {"subject": word, "predicate": word, "value": 1, "by": word, "conversation": word}
    return word, memory.remember(f"It is {word}.", source="human", **said)


def before_each(monkeypatch, method, table, action):
    original = getattr(Twin, method)

    def wrapped(twin, *arguments):
        if twin._table == table:
            action()
        return original(twin, *arguments)

    monkeypatch.setattr(Twin, method, wrapped)


def test_a_twin_has_the_rows_indexes_and_grants_of_its_table_and_no_erased_word(postgres, team, url, db):
    role, schema = f"r{secrets.token_hex(4)}", url.rpartition("=")[2]
    db.execute(
        f"CREATE ROLE {role}; GRANT SELECT ON claims TO {role} WITH GRANT OPTION; GRANT INSERT ON links TO PUBLIC"
    )
    db.execute(f"ALTER DEFAULT PRIVILEGES IN SCHEMA {schema} GRANT DELETE ON TABLES TO {role}")
    db.execute("CREATE INDEX their_own ON claims (lower(agent)) WHERE agent != '?'")
    (word, claim), kept = secret(team), team.remember("Kim has a dog.", source="human")
    db.execute("ANALYZE claims, search")
    made, tables = definitions(db), identities(db)
    assert files_with(postgres, word)
    assert team.erase(claim, reason="Asked.").bytes_gone and not files_with(postgres, word)
    assert definitions(db) == made and all(oid != tables[name] for name, oid in identities(db).items() if oid)
    later = team.remember("Kim has a cat.", source="human")
    assert set(team.recall("Kim")) == {kept, later} and team.verify().ok


@pytest.mark.usefixtures("few_tables")
@pytest.mark.parametrize("table", ["records", "claims"])
def test_a_role_that_owns_nothing_reads_and_writes_at_each_stage(postgres, team, url, db, monkeypatch, table):
    role, schema = f"r{secrets.token_hex(4)}", url.rpartition("=")[2]
    db.execute(f"CREATE ROLE {role} LOGIN PASSWORD 'p'; GRANT USAGE ON SCHEMA {schema} TO {role}")
    db.execute(f"GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA {schema} TO {role}")
    _, claim = secret(team)
    with Memory(url.replace(f"memory:{postgres.password}", f"{role}:p"), scope="b") as other:
        latest = [other.remember("The count is 0.", source="human")]

        def count_on():
            assert other.recall("count") == latest[-1:]
            other.supersede(latest[-1], f"The count is {len(latest)}.", source="human", reason="Counted.")
            latest.extend(other.recall("count"))

        def once_copied(twin, catch_up=Twin._catch_up):
            changed = catch_up(twin)
            if twin._table == table and len(latest) == 2:
                count_on()
            return changed

        monkeypatch.setattr(Twin, "_catch_up", once_copied)
        for method in ("fill", "take_over"):
            before_each(monkeypatch, method, table, count_on)
        assert team.erase(claim, reason="Asked.").bytes_gone
        assert [each.text for each in other.recall("count")] == ["The count is 3."] and team.verify().ok


def test_a_snapshot_of_any_age_sees_all_its_rows(postgres, team, url, db, monkeypatch):
    monkeypatch.setattr(purging, "_PATIENCE", 0.2)
    monkeypatch.setattr(dialect, "erasable_tables", lambda: ["claims"])
    _, claim = secret(team)
    with monkeypatch.context() as first:
        before_each(first, "fill", "claims", lambda: db.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1"))
        assert not team.erase(claim, reason="Asked.").bytes_gone
    assert db.execute("SELECT count(*) FROM claims").fetchone() == (1,)
    db.execute("COMMIT")

    def write_and_look():
        team.remember("Before the snapshot.", source="human")
        db.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
        team.remember("After it.", source="human")

    before_each(monkeypatch, "take_over", "claims", write_and_look)
    team.sync()
    assert db.execute("SELECT count(*), to_regclass('claims_anew') FROM claims").fetchone() == (2, None)


@pytest.mark.usefixtures("few_tables")
@pytest.mark.parametrize(("method", "small"), [("fill", 0), ("take_over", 0), ("take_over", 2**30)])
def test_what_an_interrupted_purge_left_goes_with_the_next_erasure(postgres, team, db, monkeypatch, method, small):
    def interrupt():
        raise KeyboardInterrupt

    made, (first, claim), (second, other) = definitions(db), secret(team), secret(team)
    with monkeypatch.context() as interrupted, pytest.raises(KeyboardInterrupt):
        before_each(interrupted, method, "claims", interrupt)
        team.erase(claim, reason="Asked.")
    assert definitions(db) != made
    monkeypatch.setattr(purging, "_SMALL", small)
    assert team.erase(other, reason="Asked.").bytes_gone and definitions(db) == made
    assert not files_with(postgres, first) and not files_with(postgres, second) and team.verify().ok


@pytest.mark.usefixtures("few_tables")
def test_a_table_that_others_have_built_on_is_written_anew_in_place(postgres, team, db):
    name = f"p{secrets.token_hex(4)}"
    db.execute("CREATE VIEW report AS SELECT scope FROM claims; ALTER TABLE entries ENABLE ROW LEVEL SECURITY")
    db.execute(f"CREATE PUBLICATION {name} FOR TABLE records")
    (word, claim), made, tables = secret(team), definitions(db), identities(db)
    assert team.erase(claim, reason="Asked.").bytes_gone and not files_with(postgres, word)
    assert {name for name, oid in identities(db).items() if oid and oid == tables[name]} == {
        "claims",
        "entries",
        "records",
    }
    assert definitions(db) == made


@pytest.mark.usefixtures("few_tables")
def test_erasures_at_once_beside_writers_lose_nothing(postgres, team):
    leavers, stop = [team.scoped(f"leaver {number}") for number in range(3)], threading.Event()
    words = [secret(each)[0] for each in leavers]

    def write(scope):
        memory, written = team.scoped(scope, reads=[]), []
        while not stop.wait(0.02):
            written.append(memory.remember(f"Note {len(written)}.", source="human"))
            assert len(memory.recall("note", limit=999)) == len(written)
        return written

    with ThreadPoolExecutor(5) as threads:
        writers = [threads.submit(write, scope) for scope in "bc"]
        try:
            for word, report in zip(
                words, threads.map(lambda each: each.erase(scope=each.scope, reason="Asked."), leavers), strict=True
            ):
                assert not (report.bytes_gone and files_with(postgres, word))
        finally:
            stop.set()
    team.sync()
    assert (
        set(team.recall("note", limit=9999)) == {claim for each in writers for claim in each.result()}
        and team.verify().ok
    )
    assert not any(files_with(postgres, word) for word in words)


SLOW_TO_ANALYSE = """CREATE SCHEMA theirs;
CREATE FUNCTION theirs.held(n int) RETURNS int IMMUTABLE LANGUAGE plpgsql
    AS 'BEGIN PERFORM pg_advisory_xact_lock_shared(7); RETURN n; END';
CREATE TABLE theirs.numbers AS SELECT generate_series(1, 100) AS n;
CREATE INDEX ON theirs.numbers (theirs.held(n))"""


@pytest.mark.usefixtures("postgres")
def test_a_purge_waits_for_the_servers_own_analysis_of_another_table(monkeypatch):
    monkeypatch.setattr(purging, "_SMALL", 2**30)
    analysing = "SELECT 1 FROM pg_stat_activity WHERE backend_type = 'autovacuum worker' AND wait_event = 'advisory'"
    own = servers.Postgres(servers.postgres_programs())
    with own as server, server.connect() as db, Memory(server.url()) as memory:
        claim = memory.remember("The code is qwvzk.", source="human")
        db.execute("SELECT pg_advisory_lock(7)")
        db.execute(SLOW_TO_ANALYSE)
        db.execute("ALTER SYSTEM SET autovacuum_naptime = 1")
        db.execute("SELECT pg_reload_conf()")
        while not db.execute(analysing).fetchone():
            time.sleep(0.05)
        (release := threading.Timer(1, db.execute, ["SELECT pg_advisory_unlock(7)"])).start()
        report = memory.erase(claim, reason="asked")
        release.join()
    assert report.bytes_gone


def test_a_table_that_goes_while_the_purge_lists_it_counts_as_large(postgres):
    waiting = "SELECT 1 FROM pg_locks WHERE locktype = 'relation' AND NOT granted"
    listing = purging._TABLES.replace(purging.ONE_OF, "= 'replaced'")
    with ThreadPoolExecutor() as pool, postgres.connect() as ours, postgres.connect() as theirs:
        theirs.execute("CREATE TABLE replaced (n int PRIMARY KEY)")
        with theirs.transaction():
            theirs.execute("DROP TABLE replaced")
            listed = pool.submit(lambda: ours.execute(listing).fetchall())
            while not (listed.done() or theirs.execute(waiting).fetchone()):
                time.sleep(0.01)
        assert [size for _, _, size in listed.result()] == [purging._QUICKLY_REWRITTEN]
