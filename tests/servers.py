"""Real servers on free loopback ports, for tests and benchmarks."""

import os
import pwd
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def postgres_programs(variable="POSTGRES_BIN"):
    """The folder with `initdb`: from the variable, the path, or Debian's place for it."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"))
    places = [os.environ.get(variable), os.environ.get("POSTGRES_BIN"), os.environ["PATH"], *map(str, debian[::-1])]
    found = shutil.which("initdb", path=os.pathsep.join(filter(None, places)))
    return found and Path(found).resolve().parent


def _emptied(db, schema):
    """Make a store as it was when new, under another identity. False if it is not one of the usual kind."""
    from prov_memory.rdf.vocab import DEFAULT_BASE

    tables = {name for (name,) in db.execute("SELECT tablename FROM pg_tables WHERE schemaname = %s", [schema])}
    if (
        "meta" not in tables
        or not db.execute(f"SELECT 1 FROM {schema}.meta WHERE value = %s", [DEFAULT_BASE]).fetchone()
    ):
        return False
    deletions = "".join(f"DELETE FROM {name};" for name in tables - {"meta", "locks"})
    db.execute(
        f"""SET LOCAL search_path = {schema}; {deletions}
        DELETE FROM locks WHERE name != '';
        DELETE FROM meta WHERE key NOT IN ('format', 'views', 'base', 'origin', 'generation');
        UPDATE meta SET value = '{DEFAULT_BASE}store/{secrets.token_hex(12)}' WHERE key = 'origin'"""
    )
    return True


class Postgres:
    """A cluster in a temporary folder. PostgreSQL refuses to run as root, so root runs it as `nobody`."""

    def __init__(self, programs, *, fsync=False):
        self._programs, self._fsync, self._server = programs, fsync, None
        self._user = {"user": "nobody"} if os.geteuid() == 0 else {}
        self.folder, self.port = Path(tempfile.mkdtemp(prefix="postgres-")), free_port()
        self._spare, self._cleaner = [], None
        self.password = secrets.token_hex(8)
        self.address = f"postgresql://memory:{self.password}@127.0.0.1:{self.port}/postgres"
        (self.folder / "password").write_text(self.password)
        if self._user:
            os.chown(self.folder, pwd.getpwnam("nobody").pw_uid, -1)
        options = ["-U", "memory", "--pwfile=password", "-E", "UTF8", "--locale=C", "--no-sync"]
        options += ["-A", "md5"]  # the default hash is slow on purpose, and the tests connect thousands of times
        subprocess.run(
            [programs / "initdb", "-D", "data", *options],
            cwd=self.folder,
            check=True,
            capture_output=True,
            **self._user,
        )

    def url(self):
        """The URL of a new store."""
        return f"{self.address}?schema=s{secrets.token_hex(6)}"

    @contextmanager
    def lent(self):
        """Gives the URLs of empty stores, which are emptied for others after the block. Making one costs far more."""
        taken = []

        def take():
            taken.append(self._spare.pop() if self._spare else self.url())
            return taken[-1]

        yield take
        if taken:
            self._cleaner = self._cleaner or self.connect()  # a new connection would read the catalogue again
            self._spare += [url for url in taken if _emptied(self._cleaner, url.rpartition("=")[2])]

    def connect(self):
        import psycopg

        return psycopg.connect(self.address, autocommit=True)

    def start(self):
        import psycopg

        settings = {
            "listen_addresses": "127.0.0.1",
            "port": self.port,
            "unix_socket_directories": "",
            "fsync": self._fsync,
        }
        command = [self._programs / "postgres", "-D", "data", *(f"--{key}={value}" for key, value in settings.items())]
        deadline = time.monotonic() + 60
        while time.monotonic() < deadline:
            if self._server is None or self._server.poll() is not None:  # a killed one's children may linger a moment
                with (self.folder / "log").open("ab") as log:
                    self._server = subprocess.Popen(command, cwd=self.folder, stdout=log, stderr=log, **self._user)
            with suppress(psycopg.OperationalError), self.connect():
                return self
            time.sleep(0.05)
        raise RuntimeError((self.folder / "log").read_text())

    def kill(self):
        """SIGKILL for the server and all its processes."""
        server, self._server = self._server, None
        server.send_signal(signal.SIGSTOP)
        for child in subprocess.run(["pgrep", "-P", str(server.pid)], capture_output=True, check=False).stdout.split():
            with suppress(ProcessLookupError):
                os.kill(int(child), signal.SIGKILL)
        server.kill()
        server.wait()

    def __enter__(self):
        return self.start()

    def __exit__(self, *exception):
        if self._cleaner:
            self._cleaner.close()
        if self._server:
            self._server.send_signal(signal.SIGQUIT)
            self._server.wait()
        shutil.rmtree(self.folder, ignore_errors=True)


def pgbouncer_program():
    return shutil.which("pgbouncer", path=os.pathsep.join([os.environ["PATH"], "/usr/sbin"]))


@contextmanager
def pgbouncer(server, connections):
    """PgBouncer in transaction mode, with so many connections to a `Postgres`. Gives the URL of a new store."""
    import psycopg

    port, settings = free_port(), server.folder / "pgbouncer.ini"
    (server.folder / "users").write_text(f'"memory" "{server.password}"\n')
    settings.write_text(
        f"[databases]\npostgres = host=127.0.0.1 port={server.port}\n"
        f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
        f"auth_type = plain\nauth_file = users\npool_mode = transaction\ndefault_pool_size = {connections}\n"
        "server_round_robin = 1\n"
    )
    address = server.address.replace(f":{server.port}/", f":{port}/")
    with (server.folder / "pgbouncer.log").open("wb") as log:
        pooler = subprocess.Popen([pgbouncer_program(), settings], cwd=server.folder, stderr=log, **server._user)
    try:
        while True:
            assert pooler.poll() is None, (server.folder / "pgbouncer.log").read_text()
            with suppress(psycopg.OperationalError), psycopg.connect(address):
                break
            time.sleep(0.02)
        yield f"{address}?schema=s{secrets.token_hex(6)}"
    finally:
        pooler.kill()
        pooler.wait()
