"""What the programs share. They run under a release too, so they use only its public names."""

import io
import json
import re
import runpy
import shlex
import sys
from contextlib import redirect_stderr, redirect_stdout
from unittest.mock import patch

import tagwell

RECORDS = [
    {
        "id": "renewal",
        "content": "Acme renewed the contract on 1 March 2027 for $1.2m.",
        "properties": ["org:Acme", "tier:gold"],
        "written_at": "2026-01-05T09:00:00Z",
    },
    {"id": "hire", "content": "Acme hired Priya.", "written_at": "2026-02-01T00:00:00Z"},
    {"id": "move", "content": "Priya moved to Oslo.", "written_at": "2026-02-02T00:00:00Z"},
    *(
        {"id": f"turn-{n}", "content": text, "thread": "call", "written_at": f"2026-05-0{n}"}
        for n, text in enumerate(["Shall we launch?", "Yes, on 9 June 2026.", "Agreed."], 1)
    ),
]

transcript = {}


def note(label, value):
    assert label not in transcript, label
    transcript[label] = value


def finish():
    print(
        json.dumps(transcript, default=lambda x: x.to_json() if hasattr(x, "to_json") else str(x))
    )


def fields(value, names):
    return {name: getattr(value, name) for name in names.split()}


def of_type(kind, value, names=""):
    assert isinstance(value, kind), value
    note(f"the attributes of {kind.__name__}", fields(value, names))
    return value


def refused(kind, call, *arguments, **options):
    try:
        call(*arguments, **options)
    except kind:
        assert issubclass(kind, tagwell.TagwellError)
        note(kind.__name__, sorted(b.__name__ for b in kind.__mro__ if b.__module__ == "builtins"))
    else:
        raise AssertionError(f"no {kind.__name__}")


def store_of(memory):
    """What has `namespaces` and `migrated`: the first release had no `Store`."""
    return getattr(memory, "store", memory)


def command(*arguments, stdin=""):
    """Run `python -m tagwell` in this process, and return its exit status and output."""
    out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8") for _ in range(2))
    given = io.TextIOWrapper(io.BytesIO(stdin.encode()), "utf-8")
    status = 0
    with (
        patch.multiple(sys, argv=["tagwell", *arguments], stdin=given),
        redirect_stdout(out),
        redirect_stderr(err),
    ):
        try:
            runpy.run_module("tagwell", run_name="__main__")
        except SystemExit as ending:
            status = ending.code
    return status, out.buffer.getvalue().decode(), err.buffer.getvalue().decode()


def run_script(script):
    """Note what each line prints. CURSOR is the one that the line before it printed."""
    cursor = ""
    for line in script.splitlines():
        arguments = shlex.split(line.replace("CURSOR", cursor))
        if "--mermaid" in arguments:
            note(line, command(*arguments)[1].splitlines()[0])
            continue
        status, out, err = command(*arguments, "--json", stdin="From a pipe.\n")
        note(line, {"status": status, "rows": [json.loads(row) for row in out.splitlines()]})
        cursor = "".join(re.findall(r"--cursor (\S+)", err))
