"""The `tagwell hooks` commands."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

import tagwell
from tagwell_cli import Argument, Common, Exit, Option, add_command, progress_bar, terminal
from tagwell_hooks import last_error
from tagwell_hooks import run as runner
from tagwell_hooks.clients import CLIENTS, Client, client_named
from tagwell_hooks.settings import Settings, command_line
from tagwell_importers.coding.projects import OFF_FILE, project_of

# The client waits this much longer than the hook does, for Python to start.
START_SECONDS = 2
COUNTS = ("added", "updated", "unchanged", "refused", "skipped")

ClientName = Annotated[str, Argument(metavar="CLIENT", help="claude-code or codex.")]
AnyClient = Annotated[
    str | None, Argument(metavar="CLIENT", help="claude-code or codex; by default, both.")
]
SettingsFile = Annotated[
    str | None,
    Option("--settings", metavar="FILE", help="The client's settings; by default, your user's."),
]
MaxTokens = Annotated[
    int, Option(metavar="N", min=0, max=2000, help="The most context for a prompt; 0 adds none.")
]
Timeout = Annotated[int, Option(metavar="SECONDS", min=1, help="When a hook gives up.")]
Folder = Annotated[str, Argument(metavar="FOLDER", help="A folder of the project.")]


def install(
    common: Common,
    client: ClientName,
    settings: SettingsFile = None,
    max_tokens: MaxTokens = runner.MAX_TOKENS,
    timeout: Timeout = runner.TIMEOUT_SECONDS,
) -> None:
    """Add the hooks to a client's settings.

    Everything else there is kept. The hooks use the store that this command uses. Each project
    gets a namespace of its own, unless you name one for all.
    """
    chosen = client_named(client)
    file = Settings(_path(settings) if settings else chosen.user_settings)
    # Opened now, so that a wrong store or a long migration meets you and not your next prompt.
    with runner.open_store(common.store, common.profile) as store:
        label = store.label
    location = common.store if common.store and "://" in common.store else str(_path(label))
    arguments = [client, "--store", location]
    if common.namespace is not None:
        arguments += [f"--namespace={common.namespace}"]
    if max_tokens != runner.MAX_TOKENS:
        arguments += ["--max-tokens", str(max_tokens)]
    if timeout != runner.TIMEOUT_SECONDS:
        arguments += ["--timeout", str(timeout)]
    changed = file.install(client, command_line(arguments), timeout + START_SECONDS)
    if "://" in location and location != label:
        terminal.warn(f"{file.path} holds the store's password; ~/.pgpass is a safer place for it")
    _show(
        common,
        {"client": client, "settings": str(file.path), "store": label, "changed": changed},
        f"Installed the hooks in {file.path}. {chosen.after_install}"
        if changed
        else f"The hooks are already in {file.path}.",
    )


def uninstall(common: Common, client: AnyClient = None, settings: SettingsFile = None) -> None:
    """Remove the hooks from a client's settings. What they stored stays."""
    for path in [_path(settings)] if settings else [c.user_settings for c in _clients(client)]:
        changed = Settings(path).uninstall(client and client_named(client).name)
        _show(
            common,
            {"settings": str(path), "changed": changed},
            f"Removed the hooks from {path}." if changed else f"{path} has no Tagwell hooks.",
        )


def status(common: Common, client: AnyClient = None, settings: SettingsFile = None) -> None:
    """Show what is installed, and the last error. Also names this project's namespace."""
    project, error = project_of(Path.cwd()), last_error.read()
    installed, lines = [], []
    for each in _clients(client):
        paths = [_path(settings)] if settings else each.settings_files(project.root)
        found = list(_installations(each, paths))
        installed += found
        lines += [f"{each.name}: in {one['settings']}, as {one['command']}" for one in found]
        lines += [f"{each.name}: not installed"] * (not found)
    lines.append(f"project: {project.root}")
    lines.append(f"namespace: {project.namespace}")
    if project.off_file:
        lines.append(f"turned off by {project.off_file}")
    lines.append(f"last error: {error['at']} {error['message']}" if error else "last error: none")
    result = {
        "installed": installed,
        "project": str(project.root),
        "namespace": project.namespace,
        "off": project.off_file is not None,
        "last_error": error,
    }
    _show(common, result, *lines)


def off(common: Common, folder: Folder = ".") -> None:
    """Stop storing and recalling in a project. Puts the file .tagwell-off at its root."""
    marker = project_of(folder).root / OFF_FILE
    try:
        marker.touch()
    except OSError as error:
        raise tagwell.InputError(f"cannot create {marker}: {error.strerror}") from None
    _show(common, {"project": str(marker.parent), "off": True}, f"Turned off {marker.parent}.")


def on(common: Common, folder: Folder = ".") -> None:
    """Undo 'hooks off'."""
    root = project_of(folder).root
    (root / OFF_FILE).unlink(missing_ok=True)
    if other := project_of(folder).off_file:
        raise tagwell.InputError(f"{other} still turns this folder off; delete that file")
    _show(common, {"project": str(root), "off": False}, f"Turned on {root}.")


def import_(common: Common, client: ClientName) -> None:
    """Import a client's earlier conversations. Each goes to its project's namespace."""
    chosen = client_named(client)
    folders = [chosen.folder / name for name in chosen.transcript_folders]
    if not (present := list(filter(Path.is_dir, folders))):
        raise tagwell.InputError(f"there are no transcripts in {folders[0]}")
    with runner.open_store(common.store, common.profile) as store, progress_bar("Importing") as bar:
        report = store.namespace(common.namespace_name).import_files(
            present,
            format=client,
            all_namespaces=common.namespace is None,
            create_namespaces=True,
            jobs=None,
            progress=bar,
            on_problem=lambda problem: terminal.warn(str(problem)),
        )
    counts = {name: getattr(report, name) for name in COUNTS}
    summary = ", ".join(f"{number:,} {name}" for name, number in counts.items())
    _show(common, counts | {"namespaces": report.namespaces}, summary)
    if report.refused:
        raise Exit(1)


def run(
    common: Common,
    client: ClientName,
    max_tokens: MaxTokens = runner.MAX_TOKENS,
    timeout: Timeout = runner.TIMEOUT_SECONDS,
) -> None:
    """Handle one event from standard input. The client runs this, and it always exits 0."""
    # Typer has this command for its help. The entry point `hooks.run` is what normally runs.
    values = vars(common) | {"json": None, "max-tokens": max_tokens, "timeout": timeout}
    options = [f"--{name}={value}" for name, value in values.items() if value is not None]
    raise Exit(runner.main([client, *options]))


def _installations(client: Client, paths: list[Path]) -> Iterator[dict[str, str]]:
    for path in paths:
        try:
            command = Settings(path).installed().get(client.name)
        except tagwell.InputError as error:
            terminal.warn(str(error))
            continue
        if command:
            shown = tagwell.without_passwords(command)
            yield {"client": client.name, "settings": str(path), "command": shown}


def _clients(name: str | None) -> list[Client]:
    return [client_named(name)] if name else list(CLIENTS.values())


def _path(name: str) -> Path:
    return Path(name).expanduser().absolute()


def _show(common: Common, result: dict[str, Any], *lines: str) -> None:
    terminal.show_each([result], lambda _: map(terminal.plain, lines), common.json)


app = typer.Typer(no_args_is_help=True, help="Give Claude Code or Codex a memory.")
for command in (install, uninstall, status, off, on, import_, run):
    add_command(app, command, name=command.__name__.removesuffix("_"))
