"""The server as a process: its workers, its metrics, its log, its start and its end."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from prometheus_client.parser import text_string_to_metric_families
from support.agents import connected_over_http
from support.commands import run
from support.serving import serving
from support.stores import sql, wait_until, write_profile

RECORDS_ROUTE = "/v1/namespaces/{namespace}/records"
QUOTING = """
import tagwell

class Quoting(tagwell.Plugin):
    @tagwell.hookimpl
    def extract(self, record):
        raise RuntimeError(f"cannot read {record.content}")
"""
WAITING = """
import pathlib, time
import tagwell

class Waiting(tagwell.Plugin):
    @tagwell.hookimpl
    def extract(self, record):
        marker = pathlib.Path(record.content)
        marker.touch()
        while marker.exists():
            time.sleep(0.01)
        return []
"""


def requests_counted(client, route):
    families = text_string_to_metric_families(client.get("/metrics").text)
    samples = [sample for family in families for sample in family.samples]
    totals = [sample for sample in samples if sample.name == "tagwell_http_requests_total"]
    return sum(sample.value for sample in totals if sample.labels["route"] == route)


@pytest.mark.slow
@pytest.mark.parametrize("database", ["postgres"])
def test_several_workers_share_one_store_and_one_set_of_metrics(location):
    run("tokens", "create", "laptop", "--store", location)
    with serving(location, "--workers", 2) as server:
        assert server.sign_in_link is None
        api, owner = server.api("mine"), server.client(server.token())

        def write_and_find(number):
            key = api.post("/records", json={"content": f"Ticket {70000 + number}"}).json()["id"]
            hits = api.post("/search", json={"query": str(70000 + number)}).json()["results"]
            return [hit["id"] for hit in hits] == [key]

        with ThreadPoolExecutor(12) as threads:
            assert all(threads.map(write_and_find, range(36)))
        wait_until(lambda: requests_counted(owner, RECORDS_ROUTE) == 36)
        assert "mine" not in owner.get("/metrics").text
        assert server.log() == ""

        sql(location, "DROP TABLE tw_records CASCADE")
        for client, names_the_cause in [(api, False), (server.api("mine", server.token()), True)]:
            reply = client.post("/records", json={"content": "Lost?"})
            assert reply.status_code == 503
            assert ("tw_records" in reply.json()["error"]["message"]) == names_the_cause
        server.process.terminate()
        assert server.process.wait(timeout=120) == 0


@pytest.mark.slow
def test_the_log_has_no_content_and_a_warning_stays_in_its_namespace(tmp_path, distributions):
    distributions.install("quoting", QUOTING)
    profile = write_profile(tmp_path, "plugins: [wordnet, quoting]")
    run("tokens", "create", "laptop", "--store", tmp_path / "memory.db")
    options = ["--profile", profile, "--access-log", "--sign-in"]
    with serving(tmp_path / "memory.db", *options) as server:
        token = server.token("quokka-land")
        api = server.api("quokka-land", token)
        api.post("/records", json={"id": "quokka-1", "content": "The quokka's secret."})
        api.get("/records/quokka-1", headers={"X-Request-ID": "order-17"})
        server.client(token).get("/?q=quokka")
        server.client(token).post("/mcp", json={"quokka": 1})
        server.client().get(server.sign_in_link)
        assert "cannot read The quokka" in server.client(token).get("/status").text
        with connected_over_http(f"{server.url}/mcp", server.token("other")) as stranger:
            assert "quokka" not in str(stranger("timeline"))
        log = server.log()
    assert f"POST {RECORDS_ROUTE} 201" in log
    assert f"[order-17] GET {RECORDS_ROUTE}/{{id}} 200" in log
    assert "plugin 'quoting' failed" in log
    for private in ("quokka", token, server.sign_in_link.partition("=")[2]):
        assert private not in log


def is_listening(server):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", int(server.url.rpartition(":")[2]))) == 0


@pytest.mark.slow
def test_a_write_under_way_is_finished_before_the_server_ends(tmp_path, distributions):
    distributions.install("waiting", WAITING)
    profile, marker = write_profile(tmp_path, "plugins: [waiting]"), tmp_path / "marker"
    with (
        serving(tmp_path / "memory.db", "--profile", profile) as server,
        ThreadPoolExecutor() as pool,
    ):
        write = pool.submit(server.api("mine").post, "/records", json={"content": str(marker)})
        wait_until(marker.exists)
        server.process.terminate()
        wait_until(lambda: not is_listening(server))
        marker.unlink()
        assert write.result().status_code == 201
        assert (server.process.wait(timeout=120), server.log()) == (0, "")
        assert server.store.namespaces() == {"mine": 1}


def test_a_port_that_is_taken_is_named_and_no_store_is_made(server, tmp_path):
    port = server.url.rpartition(":")[2]
    ran = run("serve", "--port", port, "--store", tmp_path / "memory.db")
    assert ran.status == 1
    assert f"cannot listen on 127.0.0.1, port {port}: Address already in use" in ran.err
    assert not (tmp_path / "memory.db").exists()


def test_a_request_id_is_echoed_or_made(server):
    client = server.client(server.token())
    echoed = server.client().get("/v1/namespaces", headers={"X-Request-ID": "order-17"})
    assert (echoed.status_code, echoed.headers["X-Request-ID"]) == (401, "order-17")
    made = [client.get("/healthz", headers={"X-Request-ID": "a] ERROR [b"}) for _ in range(2)]
    assert len({reply.headers["X-Request-ID"] for reply in made} - {"a] ERROR [b"}) == 2


def test_mcp_has_its_own_metric(tmp_path):
    # On the shared server, an earlier test's request may be counted late.
    with serving(tmp_path / "memory.db") as server:
        client = server.client(server.token())
        client.post("/mcp", json={})
        wait_until(lambda: requests_counted(client, "/mcp") == 1)


class Collector(BaseHTTPRequestHandler):
    """Stands for an OpenTelemetry collector, and keeps what it is sent."""

    def do_POST(self):
        self.server.bodies.append((self.path, self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(200)
        self.end_headers()


@pytest.mark.slow
def test_spans_are_exported_with_no_content(tmp_path):
    from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

    trace_id = "0af7651916cd43dd8448eb211c80319c"
    with HTTPServer(("127.0.0.1", 0), Collector) as collector:
        collector.bodies = []
        threading.Thread(target=collector.serve_forever, daemon=True).start()
        environment = {"OTEL_EXPORTER_OTLP_ENDPOINT": f"http://127.0.0.1:{collector.server_port}"}
        with serving(tmp_path / "memory.db", environment=environment) as server:
            token = server.token("quokka-land")
            api, parent = server.api("quokka-land", token), f"00-{trace_id}-b7ad6b7169203331-01"
            record = {"id": "quokka-1", "content": "The quokka's secret."}
            api.post("/records", json=record, headers={"traceparent": parent})
            api.get("/records/quokka-2", params={"as_of": "quokka"})
            with connected_over_http(f"{server.url}/mcp", token) as agent:
                agent("search", query="quokka")
                agent.refused("get", id="quokka-2")
        collector.shutdown()
    assert {path for path, _ in collector.bodies} == {"/v1/traces"}
    sent = ExportTraceServiceRequest.FromString(b"".join(body for _, body in collector.bodies))
    scopes = [scope for resource in sent.resource_spans for scope in resource.scope_spans]
    spans = {span.name: span for scope in scopes for span in scope.spans}
    assert spans[f"POST {RECORDS_ROUTE}"].trace_id.hex() == trace_id
    assert spans.keys() >= {"POST /mcp", "tools/call search"}
    assert "quokka" not in str(sent)
    assert token not in str(sent)
