"""Tab completion for bash, zsh and fish."""

import os
import shlex
from pathlib import Path

import click
from click import shell_completion

from tagwell import InputError
from tagwell_cli.root import COMPLETION_VARIABLE

# Where each shell's script goes, and the start-up file that must load it. Fish needs none.
PLACES = {
    "bash": ("~/.bash_completions/tagwell.sh", "~/.bashrc"),
    "zsh": ("~/.zfunc/_tagwell", "~/.zshrc"),
    "fish": ("~/.config/fish/completions/tagwell.fish", None),
}


def complete(root: click.Command, instruction: str) -> int:
    """Answer the shell's script, and return the exit status."""
    return shell_completion.shell_complete(root, {}, "tagwell", COMPLETION_VARIABLE, instruction)


def script(root: click.Command) -> str:
    """The script for the user's shell."""
    completer = shell_completion.get_completion_class(_shell())
    assert completer
    return completer(root, {}, "tagwell", COMPLETION_VARIABLE).source()


def install(root: click.Command) -> Path:
    """Write the script where the user's shell loads it, and return its path."""
    place, start_up = PLACES[_shell()]
    path = Path(place).expanduser()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(script(root), "utf-8")
    if start_up:
        line = os.fsencode(f"source {shlex.quote(str(path))}\n")
        with Path(start_up).expanduser().open("a+b") as file:
            file.seek(0)
            if line not in file.read():
                file.write(b"\n" + line)
    return path


def _shell() -> str:
    if (name := Path(os.getenv("SHELL", "")).name) not in PLACES:
        raise InputError(f"tab completion is for bash, zsh and fish, but $SHELL is {name!r}")
    return name
