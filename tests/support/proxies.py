"""Two things to put before a test's PostgreSQL server: a counting proxy, and PgBouncer."""

import selectors
import shutil
import socket
import subprocess
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

from support.postgres import USER, free_port, unprivileged
from support.stores import wait_until

PGBOUNCER = shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")


def through(url, port):
    return url.replace(f":{urlsplit(url).port}/", f":{port}/")


class CountingProxy:
    """Relays to the server at `url`. Connect to `self.url`.

    `round_trips` counts the client's messages that ask for an answer: Query, Sync, Flush and
    CopyDone. Each is held back for `delay` seconds, as if the server were far away.
    """

    def __init__(self, url, delay=0):
        self._delay = delay
        self._server = "127.0.0.1", urlsplit(url).port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._stop, self._stopped = socket.socketpair()
        self._thread = threading.Thread(target=self._relay)
        self.url = through(url, self._listener.getsockname()[1]) + "?sslmode=disable"
        self.url += "&gssencmode=disable"
        self.round_trips = self.bytes_sent = 0

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *exception):
        self._stop.close()
        self._thread.join()

    def count(self, call):
        before = self.round_trips
        call()
        return self.round_trips - before

    def _relay(self):
        with selectors.DefaultSelector() as selector:
            selector.register(self._listener, selectors.EVENT_READ)
            selector.register(self._stopped, selectors.EVENT_READ)
            while (key := selector.select()[0][0]).fileobj is not self._stopped:
                if key.fileobj is self._listener:
                    self._accept(selector)
                elif not self._forward(key.fileobj, *key.data):
                    for end in (key.fileobj, key.data[0]):
                        selector.unregister(end).fileobj.close()
            for key in list(selector.get_map().values()):
                key.fileobj.close()

    def _accept(self, selector):
        client, server = self._listener.accept()[0], socket.create_connection(self._server)
        # The startup message has no type byte, so it is given one.
        for end, data in ((client, (server, bytearray(b"\0"))), (server, (client, None))):
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            selector.register(end, selectors.EVENT_READ, data)

    def _forward(self, source, target, unread):
        with suppress(ConnectionError):
            data = source.recv(1 << 16)
            if unread is not None:
                self.bytes_sent += len(data)
                unread += data
                while len(unread) >= 5 and len(unread) > (size := int.from_bytes(unread[1:5])):
                    if unread[0] in b"QSHc":
                        self.round_trips += 1
                        time.sleep(self._delay)
                    del unread[: size + 1]
            target.sendall(data)
            return bool(data)
        return False


@contextmanager
def pgbouncer(server, url, sessions):
    """The URL of the same database through PgBouncer, in transaction mode."""
    port = free_port()
    with tempfile.TemporaryDirectory(prefix="tagwell-pgbouncer-") as name:
        folder = Path(name)
        folder.chmod(0o755)
        (folder / "users").write_text(f'"{USER}" "{server.password}"\n')
        (folder / "settings").write_text(
            f"[databases]\n* = host=127.0.0.1 port={server.port}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            "auth_type = scram-sha-256\nauth_file = users\npool_mode = transaction\n"
            f"default_pool_size = {sessions}\nserver_round_robin = 1\n"
        )
        command = [PGBOUNCER, "--quiet", "settings"]
        with subprocess.Popen(command, cwd=folder, **unprivileged()) as process:
            try:
                wait_until(lambda: _listens(port))
                yield through(url, port)
            finally:
                process.terminate()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
