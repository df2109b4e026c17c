"""One tenant's slow, hung or too many requests do not stop another's."""

import asyncio
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import partial
from types import SimpleNamespace

import pytest
import uvicorn
from starlette.responses import PlainTextResponse
from support.serving import serving, with_constants
from support.stores import wait_until, write_profile
from uvicorn.server import ServerState

from tagwell_server.http import scheduling
from tagwell_server.http.connections import Connection
from tagwell_server.http.errors import Refusal
from tagwell_server.http.scheduling import Lane, Scheduler

WAITING = """
import pathlib, time
import tagwell

class Waiting(tagwell.Plugin):
    @tagwell.hookimpl
    def extract(self, record):
        if record.content.startswith("/"):
            marker = pathlib.Path(record.content)
            marker.touch()
            while marker.exists():
                time.sleep(0.05)
        return []
"""
ON_SQLITE = SimpleNamespace(label=__file__)


def test_a_busy_namespace_has_only_a_few_calls_ahead_of_a_quiet_ones():
    order = []

    async def main():
        with closing(Scheduler(ON_SQLITE)) as scheduler:

            async def call(name):
                async with scheduler.turn(name, Lane.WRITE):
                    order.append(name)
                    await asyncio.sleep(0)

            await asyncio.gather(*map(call, ["busy"] * 100 + ["quiet"]))

    asyncio.run(main())
    assert (len(order), order.index("quiet")) == (101, scheduling.NAMESPACE_SLOTS)


def test_when_every_call_is_slow_only_a_few_more_are_started(monkeypatch):
    monkeypatch.setattr(scheduling, "SLOT_SECONDS", 0.001)
    monkeypatch.setattr(scheduling, "OVERDUE_SECONDS", 600)
    running, most = set(), 0

    async def main():
        with closing(Scheduler(ON_SQLITE)) as scheduler:

            async def call(name):
                nonlocal most
                async with scheduler.turn(name, Lane.READ):
                    running.add(name)
                    most = max(most, len(running))
                    await asyncio.sleep(0.05)
                    running.remove(name)

            await asyncio.gather(*map(call, map(str, range(20))))

    asyncio.run(main())
    assert most <= scheduling.SQLITE_SLOTS + scheduling.OVERDUE_SLOTS


def test_hung_calls_take_only_so_many_threads_and_only_from_their_own_lane(monkeypatch):
    for lease in ("SLOT_SECONDS", "OVERDUE_SECONDS", "NAMESPACE_SLOT_SECONDS"):
        monkeypatch.setattr(scheduling, lease, 0.001)
    ended = threading.Event()

    async def main():
        with closing(Scheduler(ON_SQLITE)) as scheduler:
            hung = [
                asyncio.create_task(scheduler.run("a", Lane.WRITE, ended.wait))
                for _ in range(scheduling.NAMESPACE_THREADS)
            ]
            await asyncio.sleep(0)
            try:
                with pytest.raises(Refusal, match="earlier calls have not ended"):
                    await scheduler.run("a", Lane.WRITE, int)
                assert await scheduler.run("a", Lane.READ, int) == 0
                assert await scheduler.run("b", Lane.WRITE, int) == 0
            finally:
                ended.set()
            await asyncio.gather(*hung)
            assert await scheduler.run("a", Lane.WRITE, int) == 0

    asyncio.run(main())


@pytest.mark.slow
def test_a_write_under_way_does_not_bring_back_what_another_process_erases(tmp_path, distributions):
    distributions.install("waiting", WAITING)
    profile, marker = write_profile(tmp_path, "plugins: [waiting]"), tmp_path / "marker"
    record = {"content": str(marker)}
    call = {"name": "remember", "arguments": record}
    writes = [
        ("/v1/namespaces/gone/records", record),
        ("/v1/namespaces/gone/import?name=a.jsonl", record),
        ("/mcp", {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}),
    ]
    with (
        ThreadPoolExecutor(1) as pool,
        serving(tmp_path / "memory.db", "--profile", profile, "--keep-secrets") as server,
    ):
        for path, body in writes:
            late = pool.submit(server.client(server.token("gone")).post, path, json=body)
            wait_until(marker.exists)
            server.store.erase("gone")
            # MCP's tool tags the text twice.
            wait_until(lambda late=late: marker.unlink(missing_ok=True) or late.done())
            assert "was erased" in late.result().text
            assert server.store.namespaces() == {}


@pytest.mark.slow
def test_hung_plugin_calls_stop_no_other_tenant_and_show_in_the_health(tmp_path, distributions):
    distributions.install("waiting", WAITING)
    quick = with_constants(
        tmp_path,
        scheduling={"HUNG_SECONDS": 1, "NAMESPACE_SLOT_SECONDS": 0.1},
        running={"SHUTDOWN_SECONDS": 1, "CLOSING_SECONDS": 0.5},
    )
    profile = write_profile(tmp_path, "plugins: [waiting]")
    markers = [tmp_path / f"marker-{number}" for number in range(8)]
    with (
        ThreadPoolExecutor(9) as pool,
        serving(tmp_path / "memory.db", "--profile", profile, environment=quick) as server,
    ):
        noisy = server.api("noisy")
        for marker in markers:
            pool.submit(noisy.post, "/records", json={"content": str(marker)})
        wait_until(lambda: all(marker.exists() for marker in markers))
        wait_until(lambda: server.client().get("/healthz").status_code == 503)
        assert server.api("quiet").post("/records", json={"content": "Hello."}).status_code == 201
        assert noisy.get("/status").status_code == 200
        server.process.terminate()
        assert server.process.wait(timeout=60) == 0


@pytest.mark.parametrize(
    ("workers", "under_way", "some_move"), [(2, 64, True), (2, 4, False), (1, 64, False)]
)
def test_only_a_busy_worker_among_several_ends_connections(workers, under_way, some_move):
    async def app(scope, receive, send):
        await PlainTextResponse("")(scope, receive, send)

    async def main():
        config = uvicorn.Config(app, workers=workers, log_config=None, lifespan="off")
        state, replies = ServerState(), []
        state.tasks.update(range(under_way))
        for _ in range(100):
            ours, theirs = socket.socketpair()
            connect = partial(Connection, config, state, {})
            transport, _ = await asyncio.get_running_loop().connect_accepted_socket(connect, theirs)
            reader, writer = await asyncio.open_connection(sock=ours)
            writer.write(b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n")
            replies.append(await reader.readuntil(b"\r\n\r\n"))
            writer.close()
            transport.close()
        return sum(b"connection: close" in reply for reply in replies)

    moved = asyncio.run(main())
    assert 0 < moved < 60 if some_move else moved == 0


@pytest.fixture(scope="module")
def strict(tmp_path_factory):
    folder = tmp_path_factory.mktemp("strict")
    limits = {"BODY_SECONDS": 1, "UNFINISHED_BODIES": 2, "HELD_BYTES": 10_000}
    environment = with_constants(folder, limits=limits)
    with serving(folder / "memory.db", "--rate-limit", 5, environment=environment) as server:
        yield server


def start_upload(server, token):
    connection = server.connect()
    connection.sendall(
        f"POST /v1/namespaces/a/import HTTP/1.1\r\nHost: localhost\r\n"
        f"Authorization: Bearer {token}\r\nContent-Length: 100000\r\n\r\nstart".encode()
    )
    return connection


def all_that_comes(connection):
    """Returns only once the server has closed the connection."""
    received = b""
    with suppress(ConnectionResetError):
        while part := connection.recv(4096):
            received += part
    return received


@pytest.mark.slow
def test_stalled_requests_are_ended_and_a_token_may_have_only_a_few(strict):
    token = strict.token("a")
    uploads = [start_upload(strict, token) for _ in range(3)]
    silent, half_sent = strict.connect(), strict.connect()
    half_sent.sendall(b"GET /healthz HTTP/1.1\r\nHost: loc")
    assert strict.api("b").post("/records", json={"content": "Hello."}).status_code == 201
    assert sorted(all_that_comes(each).split()[1] for each in uploads) == [b"408", b"408", b"429"]
    assert all_that_comes(silent) == all_that_comes(half_sent) == b""
    assert strict.api("a", token).post("/import?name=a.txt", content=b"Whole.").json()["added"] == 1


@pytest.mark.slow
def test_a_body_that_trickles_is_ended_too(strict):
    upload = start_upload(strict, strict.token("a"))
    upload.settimeout(0.1)
    for _ in range(100):
        with suppress(TimeoutError):
            assert upload.recv(4096).split()[1] == b"408"
            return
        upload.sendall(b".")
    pytest.fail("the upload was never ended")


@pytest.mark.slow
def test_a_tokens_bodies_in_memory_are_bounded_and_given_back(strict):
    api = strict.api("held")
    assert api.post("/search", json={"query": "a" * 11_000}).status_code == 429
    assert all(api.post("/search", json={"query": "a" * 6000}).is_success for _ in range(3))


@pytest.mark.slow
def test_a_token_past_its_rate_is_told_when_to_come_back(strict):
    api = strict.api("hasty")
    replies = [api.get("/status") for _ in range(40)]
    assert [reply.status_code for reply in replies[:10]] == [200] * 10
    refused = next(reply for reply in replies if reply.status_code == 429)
    assert refused.headers["Retry-After"] == "1"
    assert strict.api("hasty").get("/status").status_code == 200
    wait_until(lambda: api.get("/status").status_code == 200)
