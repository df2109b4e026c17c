"""The `tagwell hooks` commands."""

import time
from collections.abc import Iterator
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any

import tagwell
from tagwell_cli import Argument, Common, Exit, Group, Option, progress_bar, terminal
from tagwell_hooks import log
from tagwell_hooks.clients import CLIENTS, Client, client_named
from tagwell_hooks.files import SettingsFile
from tagwell_hooks.run import (
    MAX_TOKENS,
    TIMEOUT_SECONDS,
    ClientName,
    MaxTokens,
    Timeout,
    open_store,
    run,
)
from tagwell_hooks.settings import Hooks, Server
from tagwell_importers.coding.preferences import ALL_PROJECTS
from tagwell_importers.coding.projects import OFF_FILE, project_of
from tagwell_importers.coding.sessions import Pause, add_pause

# The client waits this much longer than the hook does, for Python to start.
START_SECONDS = 2

AnyClient = Annotated[
    str | None, Argument(metavar="CLIENT", help="claude-code, codex or gemini; by default, all.")
]
Settings = Annotated[
    str | None,
    Option("--settings", metavar="FILE", help="The client's settings; by default, your user's."),
]
Folder = Annotated[str, Argument(metavar="FOLDER", help="A folder of the project.")]


def install(
    common: Common,
    client: ClientName,
    settings: Settings = None,
    max_tokens: MaxTokens = MAX_TOKENS,
    timeout: Timeout = TIMEOUT_SECONDS,
    no_mcp: Annotated[bool, Option(help="Install only the hooks, without the MCP server.")] = False,
) -> None:
    """Add the hooks and the MCP server to a client's settings, on one memory.

    Everything else there is kept. They use the store that this command uses. Each project gets a
    namespace of its own, unless you name one for all.
    """
    chosen = client_named(client)
    hooks = Hooks(chosen, SettingsFile(_path(settings) if settings else chosen.user_settings))
    server = Server(chosen, hooks.file)
    # Opened now, so that a wrong store or a long migration meets you and not your next prompt.
    with open_store(common) as store:
        label = store.label
    is_file = _path(label).is_file()
    location = str(_path(label)) if is_file else common.store or label
    memory = ["--store", location]
    # --project asks for what the hooks do anyway. Its namespace would put all projects in this one.
    named = [] if common.all_namespaces or common.project else [f"--namespace={common.namespace}"]
    options = ["--max-tokens", str(max_tokens)] * (max_tokens != MAX_TOKENS)
    options += ["--timeout", str(timeout)] * (timeout != TIMEOUT_SECONDS)
    hooks.install([*memory, *named, *options], timeout + START_SECONDS)
    name = None
    if no_mcp:
        server.uninstall()
    elif find_spec("tagwell_server") and find_spec("mcp"):
        name = server.install([*memory, *(named or ["--project", "--also-read", ALL_PROJECTS])])
    else:
        advice = tagwell.install_advice("mcp")
        terminal.warn(f"the MCP server was left out; {advice}, then run this command again")
    changed = hooks.file.save() | server.file.save()
    if tagwell.without_passwords(location) != location:
        terminal.warn("the settings hold the store's password; ~/.pgpass is a safer place for it")
    where = f"in {hooks.file.path}"
    if name:
        where += f", and the MCP server {name!r} in {server.file.path}"
    result = {"client": client, "settings": str(hooks.file.path), "store": label}
    _show(
        common,
        result | {"mcp": name and str(server.file.path), "changed": changed},
        f"Installed the hooks {where}." if changed else f"The hooks are already {where}.",
        *[chosen.after_install] * changed,
    )


def uninstall(common: Common, client: AnyClient = None, settings: Settings = None) -> None:
    """Remove the hooks and their MCP server from a client's settings. What they stored stays."""
    changes: dict[Path, bool] = {}
    for each in _clients(client):
        path = _path(settings) if settings else each.user_settings
        hooks = Hooks(each, SettingsFile(path))
        server = Server(each, hooks.file)
        hooks.uninstall()
        server.uninstall()
        changes[path] = hooks.file.save() | server.file.save() | changes.get(path, False)
    for path, changed in changes.items():
        _show(
            common,
            {"settings": str(path), "changed": changed},
            f"Removed the hooks from {path}." if changed else f"{path} has no Tagwell hooks.",
        )


def status(common: Common, client: AnyClient = None, settings: Settings = None) -> None:
    """Show what is installed, when each hook last ran, and the last error.

    Also names this project's namespace.
    """
    project, error = project_of(Path.cwd()), log.last_error()
    installed, lines = [], []
    for each in _clients(client):
        paths = [_path(settings)] if settings else each.settings_files(project.root)
        found = list(_installations(each, paths))
        installed += found
        lines += [text for one in found for text in _described(each, one)]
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
        # Its time says since when, so a second `off` must not touch it.
        marker.open("a").close()
    except OSError as error:
        raise tagwell.InputError(f"cannot create {marker}: {error.strerror}") from None
    _show(common, {"project": str(marker.parent), "off": True}, f"Turned off {marker.parent}.")


def on(common: Common, folder: Folder = ".") -> None:
    """Undo 'hooks off'. What was said in the meantime is never imported."""
    root = project_of(folder).root
    if (marker := root / OFF_FILE).exists():
        add_pause(Pause(str(root), marker.stat().st_mtime, time.time()))
        marker.unlink()
    if other := project_of(folder).off_file:
        raise tagwell.InputError(f"{other} still turns this folder off; delete that file")
    _show(common, {"project": str(root), "off": False}, f"Turned on {root}.")


def import_(
    common: Common,
    client: ClientName,
    restore_purged: Annotated[
        bool, Option(help="Also store again what you have deleted, purged or erased.")
    ] = False,
) -> None:
    """Import a client's earlier conversations. Each goes to its project's namespace.

    With --project, only this project's are imported. A stored record is never changed.
    """
    from tagwell_hooks.importing import Import

    chosen = client_named(client)
    paths = [path for glob in chosen.transcript_globs for path in chosen.folder.glob(glob)]
    if not paths:
        raise tagwell.InputError(f"there are no transcripts in {chosen.folder}")
    with open_store(common) as store, progress_bar("Importing") as bar:
        report = Import(
            store,
            namespace=common.namespace,
            only_its_own=common.project,
            restore=restore_purged,
            on_problem=lambda problem: terminal.warn(str(problem)),
        ).run(chosen, paths, bar)
    summary = f"{report.added:,} added, {report.unchanged:,} unchanged, {report.skipped:,} skipped"
    summary += f", {report.refused:,} refused" * bool(report.refused)
    summary += f"; left out {report.removed:,} that you had removed" * bool(report.removed)
    _show(common, asdict(report), summary)
    if report.refused:
        raise Exit(1)


def _installations(client: Client, paths: list[Path]) -> Iterator[dict[str, Any]]:
    for path in paths:
        try:
            hooks = Hooks(client, SettingsFile(path))
            server = Server(client, hooks.file)
        except tagwell.InputError as error:
            terminal.warn(str(error))
            continue
        if commands := hooks.installed():
            yield {
                "client": client.name,
                "settings": str(path),
                "command": tagwell.without_passwords(next(iter(commands.values()))),
                "last_ran": {event: log.last_run(client.name, event) for event in commands},
                "mcp": server.installed() and str(server.file.path),
            }


def _described(client: Client, found: dict[str, Any]) -> Iterator[str]:
    yield f"{client.name}: in {found['settings']}, as {found['command']}"
    for event in client.events:
        if event not in found["last_ran"]:
            yield f"  {event}: missing; run 'tagwell hooks install {client.name}' again"
        elif when := found["last_ran"][event]:
            yield f"  {event}: last ran at {when}"
        else:
            yield f"  {event}: has never run"
    if not all(found["last_ran"].values()):
        yield f"  {client.after_install}"
    yield f"  MCP server: in {found['mcp']}" if found["mcp"] else "  MCP server: not installed"


def _clients(name: str | None) -> list[Client]:
    return [client_named(name)] if name else list(CLIENTS.values())


def _path(name: str) -> Path:
    return Path(name).expanduser().absolute()


def _show(common: Common, result: dict[str, Any], *lines: str) -> None:
    terminal.show_each([result], lambda _: map(terminal.plain, lines), common.json)


app = Group(
    "Give Claude Code, Codex or Gemini CLI a memory.",
    *(install, uninstall, status, off, on, import_, run),
)
