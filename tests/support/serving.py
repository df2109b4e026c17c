"""A real `tagwell serve` on a free port, with clients and tokens for it."""

import itertools
import json
import os
import socket
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import quote

import httpx2
from support.commands import spawn

import tagwell
from tagwell_server.tokens import Tokens

# Loading the system's certificates would cost more than most tests' requests do.
PLAIN_HTTP = {"timeout": 120, "trust_env": False, "verify": False}


def with_constants(folder, **modules):
    """An environment in which the server starts with other limits, so that none is waited for."""
    lines = [
        f"from tagwell_server.http import {module}; vars({module}).update({constants!r})\n"
        for module, constants in modules.items()
    ]
    (folder / "sitecustomize.py").write_text("".join(lines))
    return {"PYTHONPATH": os.pathsep.join(filter(None, [str(folder), os.getenv("PYTHONPATH")]))}


class Server:
    def __init__(self, process, announcement, log, store, cleanup):
        self.process = process
        self.url, self.sign_in_link = announcement["url"], announcement["sign_in"]
        self.store = store
        """The same store, opened in this process."""
        self._log = log
        self._cleanup = cleanup
        self._numbers = itertools.count()

    def new_namespace(self):
        return f"user-{next(self._numbers)}"

    def token(self, namespace=None, *, name=None, **rights):
        name = name or f"token-{next(self._numbers)}"
        return Tokens(self.store).create(name, namespace, **rights)[1]

    def client(self, token=None, path=""):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        client = httpx2.Client(base_url=self.url + path, headers=headers, **PLAIN_HTTP)
        self._cleanup.callback(client.close)
        return client

    def api(self, namespace, token=None):
        """A client for one namespace's routes, by default with a token for that one alone."""
        path = f"/v1/namespaces/{quote(namespace, safe='')}"
        return self.client(token or self.token(namespace), path)

    def connect(self):
        """A bare socket, for requests that a client would not send."""
        address = "127.0.0.1", int(self.url.rpartition(":")[2])
        return self._cleanup.enter_context(socket.create_connection(address, timeout=60))

    def log(self):
        return self._log.read_text("utf-8")


@contextmanager
def serving(location, *options, environment=()):
    with ExitStack() as cleanup:
        log = Path(cleanup.enter_context(tempfile.TemporaryDirectory()), "log")
        arguments = ["serve", "--store", location, "--port", "0", "--json", *options]
        with log.open("wb") as stderr:
            process = cleanup.enter_context(
                spawn(*map(str, arguments), stderr=stderr, environment=environment)
            )
        cleanup.callback(process.terminate)
        announcement = process.stdout.readline()
        assert announcement, log.read_text("utf-8")
        store = cleanup.enter_context(tagwell.Store(location, background=False))
        yield Server(process, json.loads(announcement), log, store, cleanup)
