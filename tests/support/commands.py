"""Running `tagwell`, in this process for speed or as a real one."""

import io
import json
import os
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple
from unittest.mock import patch

from tagwell_cli import main

PROGRAM = [sys.executable, "-m", "tagwell"]


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def rows(self):
        return [json.loads(line) for line in self.out.splitlines()]


def run(*arguments, stdin=b""):
    out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8") for _ in range(2))
    given = patch.object(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin), "utf-8"))
    with given, redirect_stdout(out), redirect_stderr(err):
        status = main([str(argument) for argument in arguments])
    return Ran(status, out.buffer.getvalue().decode(), err.buffer.getvalue().decode())


def rows(*arguments, **options):
    """What a command that must succeed prints with --json."""
    ran = run(*arguments, "--json", **options)
    assert ran.status == 0, ran.err
    return ran.rows


def spawn(*arguments, environment=(), **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    return subprocess.Popen([*PROGRAM, *arguments], env=os.environ | dict(environment), **pipes)
