"""How to add one of Tagwell's extras to this installation, whichever tool made it."""

import json
import os
import shlex
import sys
from pathlib import Path
from typing import Any


def install_advice(extra: str) -> str:
    """The end of a message about something missing: the extra that has it, and the command to run.

    Args:
        extra: The name of one of Tagwell's extras, such as `postgres`.
    """
    from importlib.metadata import distributions
    from subprocess import list2cmdline

    root = next(iter(distributions(name="tagwell")), None)
    origin = json.loads((root and root.read_text("direct_url.json")) or "{}")
    # No index has Tagwell, so it must come again from where it came.
    source = origin["url"] if "dir_info" in origin else None
    if vcs := origin.get("vcs_info"):
        revision = f"@{vcs['requested_revision']}" if "requested_revision" in vcs else ""
        source = f"{vcs['vcs']}+{origin['url']}{revision}"

    def requirement(*extras: str) -> str:
        listed = ",".join(dict.fromkeys(extras))
        return f"tagwell[{listed}] @ {source}" if source else f".[{listed}]"

    # A cached build from git would lead to a clone that is gone.
    pip_install = ["install", *(["--no-cache-dir"] if vcs else []), requirement(extra)]
    # Installing a uv tool again removes all that is not named: its extras, and any `--with`.
    if len(tool := _uv_tool_requirements()) == 1:
        command = ["uv", "tool", "install", requirement(*tool[0].get("extras", []), extra)]
    elif Path(sys.prefix, "pipx_metadata.json").exists():
        command = ["pipx", "runpip", Path(sys.prefix).name, *pip_install]
    elif root and (root.read_text("INSTALLER") or "").strip() == "uv":
        command = ["uv", "pip", "install", "--python", sys.executable, requirement(extra)]
    else:
        command = [sys.executable, "-m", "pip", *pip_install]
    line = list2cmdline(command) if os.name == "nt" else shlex.join(command)
    place = "" if source else "in Tagwell's folder, "
    return f"it comes with Tagwell's {extra!r} extra: {place}run {line}"


def _uv_tool_requirements() -> list[dict[str, Any]]:
    import tomllib

    receipt = Path(sys.prefix, "uv-receipt.toml")
    if not receipt.exists():
        return []
    return list(tomllib.loads(receipt.read_text("utf-8"))["tool"]["requirements"])
