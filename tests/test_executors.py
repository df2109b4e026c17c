"""Bulk derivation on local processes and on a real Dask cluster."""

import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import distributed
import pytest
from support.commands import run
from support.distributions import Distributions
from support.postgres import free_port
from support.stores import counts, quiet, wait_until, write_profile

import tagwell
from tagwell_engine.pipeline import executors
from tagwell_engine.writing import batches

# Tags each record with the process that read it. The first to read "fatal" is killed.
WITNESS = """
import os, pathlib, time, tagwell

class Witness(tagwell.Plugin):
    @tagwell.hookimpl
    def extract(self, record):
        fuse = pathlib.Path(os.environ["FUSE"])
        if record.content == "fatal" and fuse.exists():
            fuse.unlink()
            os.kill(os.getpid(), 9)
        if record.content == "slow":
            fuse.touch()
            for _ in range(600):
                time.sleep(0.05)
            fuse.write_text("finished")
        return [tagwell.Term(str(os.getpid()))]
"""
RECORDS = [{"id": str(n), "content": "fatal" if n == 150 else f"apple {n}"} for n in range(300)]


@pytest.fixture
def fuse(tmp_path, monkeypatch):
    monkeypatch.setenv("FUSE", str(tmp_path / "fuse"))
    return tmp_path / "fuse"


@pytest.fixture
def memory(location, tmp_path, distributions, fuse, monkeypatch):
    monkeypatch.setattr(batches, "FULL", (10, 10**6))
    monkeypatch.setattr(executors, "RECORDS_BEFORE_PROCESSES", 10)
    distributions.install("witness", WITNESS, "1.0")
    with quiet(location, profile=write_profile(tmp_path, "plugins: [witness, wordnet]")) as opened:
        yield opened


@pytest.fixture
def cluster(tmp_path):
    """A function that starts a scheduler on loopback, and a worker for each environment given."""
    port = free_port()
    address = f"tcp://127.0.0.1:{port}"

    def dask(*arguments, **environment):
        command = [Path(sys.executable).with_name("dask"), *map(str, arguments)]
        command += ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        process = subprocess.Popen(
            command, cwd=tmp_path, env=os.environ | environment, stderr=subprocess.DEVNULL
        )
        running.callback(process.wait)
        running.callback(process.kill)
        return process

    def start(*environments):
        dask("scheduler", "--port", port)
        options = ["--nthreads", 1, "--no-nanny"]
        workers = [dask("worker", address, *options, **each) for each in environments]
        with distributed.Client(address, timeout=120) as client:
            client.wait_for_workers(len(workers), timeout=120)
        return address, workers

    with ExitStack() as running:
        yield start


def witnesses(memory):
    return {int(memory.tags(record["id"])[0].term) for record in RECORDS}


@pytest.mark.slow
def test_a_large_job_runs_on_other_processes(memory):
    assert memory.ingest(RECORDS, jobs=2).added == 300
    first = witnesses(memory) - {os.getpid()}
    assert memory.retag(force=True, jobs=2).derived == 300
    assert first
    assert witnesses(memory) - {os.getpid()} - first
    assert memory.check().problems == []


@pytest.mark.parametrize("database", ["sqlite"])
def test_a_dead_process_is_a_clear_error_and_the_job_can_be_repeated(memory, fuse):
    fuse.touch()
    with pytest.raises(tagwell.PluginError, match="worker process died"):
        memory.ingest(RECORDS, jobs=2)
    stored = memory.status().records
    assert memory.ingest(RECORDS).added == 300 - stored < 300


@pytest.mark.parametrize("database", ["sqlite"])
def test_an_interrupted_job_does_not_wait_for_its_processes_to_finish(memory, fuse):
    def records():
        yield from [*RECORDS[:19], "slow"]
        wait_until(fuse.exists)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        memory.ingest(records(), jobs=2)
    assert fuse.read_text() == ""


@pytest.mark.slow
def test_a_dask_worker_killed_midway_costs_nothing(memory, cluster, fuse):
    address, workers = cluster({}, {})
    fuse.touch()
    assert memory.ingest(RECORDS, dask=address).added == 300
    assert sorted(worker.poll() or 0 for worker in workers) == [-9, 0]
    assert witnesses(memory) <= {worker.pid for worker in workers}
    assert memory.retag(force=True, dask=address).derived == 300
    assert (counts(memory, "witness"), memory.check().problems) == ((300, 0, 0), [])


@pytest.mark.parametrize("database", ["sqlite"])
@pytest.mark.slow
def test_a_dask_worker_with_another_version_is_refused(memory, cluster, tmp_path):
    elsewhere = Distributions(tmp_path / "elsewhere")
    elsewhere.install("witness", WITNESS, "2.0")
    address, _ = cluster({}, {"PYTHONPATH": str(elsewhere.site)})
    with pytest.raises(tagwell.PluginError, match=r"refused.*witness 2\.0.*1\.0"):
        memory.ingest(RECORDS, dask=address)
    assert memory.status().records == 0
    ran = run("retag", "--store", memory.status().store, "--dask", address)
    assert (ran.status, "is refused" in ran.err) == (1, True)
