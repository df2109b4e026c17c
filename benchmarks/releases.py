"""Installing the last release and today's code alike, to compare them in one run."""

import subprocess
import sys
from pathlib import Path

RELEASE = "d771c08"
ROOT = Path(__file__).parent.parent


def install_release(folder: Path, extras: str = "") -> Path:
    """From git history, in a new environment under `folder`. Gives its folder of programs."""
    source = folder / "release-source"
    source.mkdir()
    archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
    subprocess.run(["tar", "-x"], input=archive, cwd=source, check=True)
    return install(source, folder / "release", extras)


def install(source: Path, venv: Path, extras: str = "") -> Path:
    """The default install, alone in a new environment. Gives its folder of programs."""
    from uv import find_uv_bin

    options = ["--constraints", "constraints.txt", "--compile-bytecode", "--refresh"]
    for arguments in (
        ["venv", "--python", sys.executable, str(venv)],
        ["pip", "install", "--python", str(venv), *options, f".[{extras}]" if extras else "."],
    ):
        subprocess.run([find_uv_bin(), "--quiet", *arguments], cwd=source, check=True)
    return venv / "bin"
