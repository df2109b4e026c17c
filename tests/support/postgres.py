"""A throwaway PostgreSQL server on loopback, run from the installed binaries."""

import itertools
import os
import pwd
import secrets
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import psycopg
from psycopg import sql

USER = "tagwell"


def find_binaries():
    """The folder that holds initdb and pg_ctl, or None. Debian keeps them off the PATH."""
    if on_path := shutil.which("initdb"):
        return Path(on_path).resolve().parent
    debian = Path("/usr/lib/postgresql").glob("*/bin/initdb")
    newest = max(debian, key=lambda path: float(path.parents[1].name), default=None)
    return newest.parent if newest else None


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def unprivileged():
    """Arguments for subprocess.run that drop root, as which PostgreSQL refuses to run."""
    if os.geteuid() != 0:
        return {}
    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


class PostgresServer:
    """Use as a context manager. Every URL that it gives out holds the real `password`."""

    def __init__(self, binaries, durable=False):
        self.durable = durable
        self.binaries = binaries
        self.port = free_port()
        self.password = secrets.token_hex(12)
        self._numbers = itertools.count(1)

    def __enter__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="tagwell-postgres-"))
        try:
            self._create()
            self.start()
        except BaseException:
            shutil.rmtree(self._folder)
            raise
        return self

    def __exit__(self, *exception):
        try:
            self.stop("immediate")
        finally:
            shutil.rmtree(self._folder)

    def start(self):
        self._run("pg_ctl", "start", "--pgdata=data", "--log=server.log")

    def stop(self, mode="fast"):
        """Stop the server. The mode `immediate` is a crash: the next start replays the log."""
        self._run("pg_ctl", "stop", "--pgdata=data", f"--mode={mode}")

    def restart(self, mode="fast"):
        """Cut every connection, and come back on the same port with the same data."""
        self.stop(mode)
        self.start()

    def url(self, database):
        return f"postgresql://{USER}:{self.password}@127.0.0.1:{self.port}/{database}"

    def new_database(self, options=""):
        """Create an empty database and return its URL."""
        name = f"test_{next(self._numbers)}"
        self._administer("CREATE DATABASE {} " + options, name)
        return self.url(name)

    def drop_database(self, url):
        self._administer("DROP DATABASE IF EXISTS {} WITH (FORCE)", url.rpartition("/")[2])

    def _administer(self, statement, database):
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(sql.SQL(statement).format(sql.Identifier(database)))

    def _create(self):
        (self._folder / "password").write_text(self.password)
        if owner := unprivileged():
            for path in (self._folder, self._folder / "password"):
                os.chown(path, owner["user"], owner["group"])
        options = ["--pgdata=data", f"--username={USER}", "--pwfile=password", "--no-sync"]
        options += ["--auth=scram-sha-256", "--encoding=UTF8", "--locale=C"]
        # Real databases sort by language, so a query that forgets COLLATE "C" should fail here too.
        if "--icu-locale" in self._run("initdb", "--help"):
            options += ["--locale-provider=icu", "--icu-locale=en"]
        self._run("initdb", *options)
        with (self._folder / "data" / "postgresql.conf").open("a") as settings:
            settings.write(
                f"listen_addresses = '127.0.0.1'\nport = {self.port}\n"
                "unix_socket_directories = ''\nmax_connections = 200\n"
            )
            if not self.durable:
                settings.write("fsync = off\nfull_page_writes = off\n")

    def _run(self, program, *arguments):
        done = subprocess.run(
            [self.binaries / program, *arguments],
            cwd=self._folder,
            env={"PATH": os.defpath, "LC_ALL": "C"},
            capture_output=True,
            text=True,
            **unprivileged(),
        )
        if done.returncode:
            log = self._folder / "server.log"
            tail = log.read_text()[-2000:] if log.exists() else ""
            raise RuntimeError(f"{program} {arguments[0]} failed:\n{done.stderr}{tail}")
        return done.stdout
