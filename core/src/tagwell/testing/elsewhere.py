"""Running a plugin in a new process, where its clock, zone and hash seed can be chosen."""

import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import pytest
import time_machine

from tagwell.contracts.plugin import PluginVersion
from tagwell.contracts.records import Record
from tagwell.contracts.tags import Tag
from tagwell.pipeline.host import load_plugin


@dataclass(frozen=True)
class Request:
    plugin: str
    settings: Mapping[str, Any]
    records: Sequence[Record]
    clock: datetime | None


@dataclass(frozen=True)
class Reply:
    version: PluginVersion
    tags: list[list[Tag]]


def run_elsewhere(request: Request, environment: Mapping[str, str], timeout: float) -> Reply:
    search_path = os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path)
    # The request travels in a file, so that a plugin is free to print.
    with tempfile.TemporaryDirectory() as folder:
        mailbox = Path(folder, "mailbox")
        mailbox.write_bytes(pickle.dumps(request))
        try:
            done = subprocess.run(
                [sys.executable, "-c", f"import {__name__} as this; this.serve()", mailbox],
                env={**os.environ, "PYTHONPATH": search_path, **environment},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                errors="replace",
                timeout=timeout,
            )
        except subprocess.TimeoutExpired:
            problem = f"did not finish in {timeout:g} s: look for work that is not linear"
        else:
            if done.returncode == 0:
                reply: Reply = pickle.loads(mailbox.read_bytes())
                return reply
            problem = f"failed in a new process:\n{done.stderr[-4000:]}"
    pytest.fail(f"the plugin {problem}", pytrace=False)


def serve() -> None:
    mailbox = Path(sys.argv[1])
    request: Request = pickle.loads(mailbox.read_bytes())
    if request.clock:
        # Before the plugin is imported, in case it reads the clock just once.
        time_machine.travel(request.clock.timestamp()).start()
    plugin = load_plugin(request.plugin, request.settings)
    tags = [plugin.extract(record) for record in request.records]
    mailbox.write_bytes(pickle.dumps(Reply(plugin.version, tags)))
