import json
import subprocess
import sys
import time

import pytest

import tagwell.testing
from tagwell.pipeline.host import load_plugin
from tagwell_llm import prompts
from tagwell_llm.testing import Reply


@pytest.mark.usefixtures("server")
class TestConformance(tagwell.testing.Conformance):
    plugin = "llm"


@pytest.mark.parametrize(
    ("settings", "same"),
    [
        ({"model": "another"}, False),
        ({"options": {"temperature": 1}}, False),
        ({"structured": False}, False),
        ({"max_characters": 100}, False),
        ({"concurrency": 1, "timeout": 5, "retries": 0, "api_key": "sk-1"}, True),
    ],
)
def test_only_settings_that_decide_tags_are_in_the_version(settings, same):
    assert (load_plugin("llm", settings).version == load_plugin("llm").version) is same


def test_links_from_the_first_release_are_not_paid_for_again():
    version = load_plugin("llm").version
    assert (version.output_version, version.fingerprint) == ("0.1.0+tagwell", "7d6eb5de5877e851")


def test_the_prompt_is_in_the_version_and_the_environment_is_not(server, monkeypatch):
    before = load_plugin("llm").version
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")
    monkeypatch.delenv("OPENAI_BASE_URL")
    assert load_plugin("llm").version == before
    monkeypatch.setitem(prompts.PROMPTS["tag"], "instruction", "Give a tag.")
    assert load_plugin("llm").version != before


def test_loading_needs_no_environment_and_does_not_import_openai():
    script = """
import sys
from tagwell.pipeline.host import load_plugin
print(load_plugin("llm").name, "openai" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "llm False\n"


def test_a_hung_request_does_not_keep_the_process_alive(server):
    server.script.append(Reply(delay=600))
    script = """
import sys, threading, tagwell, tagwell_llm
plugin = tagwell_llm.Llm(tagwell_llm.Llm.Settings(timeout=600))
batch = [tagwell.Record(content="Acme")]
threading.Thread(target=plugin.extract_batch, args=(batch,), daemon=True).start()
sys.stdin.read()
"""
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE) as process:
        try:
            while not server.requests and process.poll() is None:
                time.sleep(0.01)
            process.stdin.close()
            assert process.wait(60) == 0
        finally:
            process.kill()
    assert len(server.requests) == 1


def test_the_fake_server_runs_as_a_process(monkeypatch, extract):
    command = [sys.executable, "-m", "tagwell_llm.testing", "0.01"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        monkeypatch.setenv("OPENAI_BASE_URL", process.stdout.readline().decode())
        assert extract("Acme paid invoices") == [("Acme", "invoices"), ("invoices", "invoices")]
        assert json.loads(process.communicate()[0])["prompt_tokens"] > 100
