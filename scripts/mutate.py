"""Run mutmut on the targets of mutation.toml, and fail on any survivor that it does not list.

python scripts/mutate.py [TARGET...] [--only 'tagwell_links.clauses.*'...]
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from contextlib import chdir
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, NamedTuple

import libcst as cst

ROOT = Path(__file__).parents[1]
TARGETS = Path(__file__).with_name("mutation.toml")
CAUGHT = ("killed", "timeout")
# mutmut handles the first two itself, and the rest mean something else as a plain call.
KEPT_DECORATORS = ("staticmethod", "classmethod", "overload", ".setter", ".deleter")
SQL = re.compile(r'f?"(SELECT|INSERT|DELETE) ')


class Mutant(NamedTuple):
    """Known by what it changes: mutmut's own numbers shift with every edit."""

    function: str
    change: str


class Undecorate(cst.CSTTransformer):
    """Rewrite `@cache def f` as `def f` and `f = cache(f)`: mutmut skips decorated functions."""

    def leave_FunctionDef(
        self, original_node: cst.FunctionDef, updated_node: cst.FunctionDef
    ) -> Any:
        decorators = [code(each.decorator) for each in updated_node.decorators]
        if any(decorator.endswith(KEPT_DECORATORS) for decorator in decorators):
            return updated_node
        name = updated_node.name.value
        calls = [cst.parse_statement(f"{name} = {each}({name})") for each in reversed(decorators)]
        return cst.FlattenSentinel([updated_node.with_changes(decorators=[]), *calls])


class SpareSql(cst.CSTTransformer):
    """Put SQL in triple quotes, which mutmut leaves alone: it would only change the case of
    keywords and names, or make a syntax error. SQL that quotes a value is mutated as usual.
    """

    def leave_SimpleString(
        self, original_node: cst.SimpleString, updated_node: cst.SimpleString
    ) -> cst.SimpleString:
        return self._spared(updated_node) if SQL.match(updated_node.value) else updated_node

    def leave_ConcatenatedString(
        self, original_node: cst.ConcatenatedString, updated_node: cst.ConcatenatedString
    ) -> cst.ConcatenatedString:
        right = updated_node.right
        if SQL.match(code(original_node)) and isinstance(right, cst.SimpleString):
            return updated_node.with_changes(right=self._spared(right))
        return updated_node

    @staticmethod
    def _spared(node: cst.SimpleString) -> cst.SimpleString:
        plain = node.quote == '"' and "'" not in node.value
        return node.with_changes(value=f'""{node.value}""') if plain else node


def code(node: cst.CSTNode) -> str:
    return cst.Module([]).code_for_node(node)


def lay_out(target: dict[str, Any], folder: Path) -> None:
    """Copy what the tests need, with the projects' code under `src`, where mutmut expects it."""
    copied, caches = ["tests", *target["projects"]], shutil.ignore_patterns("__pycache__")
    places = [(f"{project}/src", "src") for project in target["projects"]]
    if "core" in target["projects"]:
        places.append(("profiles", "src/tagwell/profiles"))  # As a build of the core does.
    for source, name in [*places, *zip(copied, copied, strict=True)]:
        shutil.copytree(ROOT / source, folder / name, ignore=caches, dirs_exist_ok=True)
    shutil.copy(ROOT / "conftest.py", folder)
    sources = []
    for pattern in target["sources"]:
        matches = sorted((folder / "src").glob(pattern))
        if not matches:
            sys.exit(
                f"{TARGETS.name}: nothing in the src of {target['projects']} matches {pattern}"
            )
        sources += matches
    for path in sources:
        module = cst.parse_module(path.read_bytes())
        path.write_bytes(module.visit(Undecorate()).visit(SpareSql()).bytes)
    settings = {
        "source_paths": ["src"],
        "only_mutate": [path.relative_to(folder).as_posix() for path in sources],
        "also_copy": [*copied, "conftest.py"],
        "pytest_add_cli_args_test_selection": target["tests"],
        "pytest_add_cli_args": ["-p", "no:cacheprovider", "--assert=plain", "--tb=no"],
        "use_git_change_detection": False,
    }
    lines = [f"{key} = {json.dumps(value)}" for key, value in settings.items()]
    project = (ROOT / "pyproject.toml").read_text("utf-8")
    (folder / "pyproject.toml").write_text("\n".join([project, "[tool.mutmut]", *lines]), "utf-8")


def verdicts(folder: Path, patterns: list[str]) -> Iterator[tuple[str, str, Path]]:
    """Yield each mutant's name, status and source file."""
    from mutmut.stats import status_by_exit_code

    for meta in sorted((folder / "mutants/src").rglob("*.py.meta")):
        source = meta.relative_to(folder / "mutants").with_suffix("")
        for name, status in json.loads(meta.read_bytes())["exit_code_by_key"].items():
            if any(fnmatch(name, pattern) for pattern in patterns):
                yield name, status_by_exit_code[status], source


def describe(name: str, source: Path, folder: Path) -> Mutant:
    from mutmut.mutation.diff_apply import get_diff_for_mutant

    with chdir(folder):
        diff = get_diff_for_mutant(name, path=source).splitlines()[2:]
    before, after = (
        " ".join(line[1:].strip() for line in diff if line.startswith(sign)) for sign in "-+"
    )
    function = (
        name.partition("__mutmut_")[0].replace(".x_", ".").replace("xǁ", "").replace("ǁ", ".")
    )
    return Mutant(function, f"{before} -> {after}")


def passes(name: str, target: dict[str, Any], only: list[str]) -> bool:
    with tempfile.TemporaryDirectory(prefix="tagwell-mutants-") as temporary:
        folder = Path(temporary)
        lay_out(target, folder)
        print(f"{name}: running mutmut", flush=True)
        command = [sys.executable, "-m", "mutmut", "run", "--max-children", "1", *only]
        # pytest starts once for each mutant, and finding its plugins can outlast the tests.
        environment = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        run = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        results = list(verdicts(folder, only))
        if run.returncode or not results:
            sys.exit(f"{name}: mutmut failed\n{run.stdout[-4000:]}{run.stderr[-4000:]}")
        survivors = [
            (describe(mutant, source, folder), status, mutant)
            for mutant, status, source in results
            if status not in CAUGHT
        ]
    listed = {
        Mutant(entry["function"], change)
        for entry in target.get("equivalent", [])
        if entry["reason"]
        for change in entry["changes"]
    }
    unlisted = [each for each in survivors if each[0] not in listed or each[1] != "survived"]
    outdated = listed - {mutant for mutant, _, _ in survivors} if only == ["*"] else set()
    for mutant, status, full_name in unlisted:
        print(f"{status}: {mutant.function} ({full_name})\n    {mutant.change}")
    for mutant in sorted(outdated):
        print(f"listed, but no longer a survivor: {mutant.function}\n    {mutant.change}")
    timeouts = sum(status == "timeout" for _, status, _ in results)
    print(
        f"{name}: {len(results)} mutants, {len(results) - len(survivors)} caught "
        f"({timeouts} by timeout), {len(survivors) - len(unlisted)} equivalent, "
        f"{len(unlisted)} unlisted"
    )
    return not unlisted and not outdated


def main() -> None:
    targets = tomllib.loads(TARGETS.read_text("utf-8"))
    parser = argparse.ArgumentParser(description="Run mutation tests.")
    parser.add_argument("names", nargs="*", metavar="TARGET", help=f"{', '.join(targets)}, or all")
    parser.add_argument("--only", nargs="+", default=["*"], help="patterns of mutants' names")
    arguments = parser.parse_args()
    for name in set(arguments.names) - set(targets):
        parser.error(f"no target named {name!r}; there are {', '.join(targets)}")
    outcomes = [passes(name, targets[name], arguments.only) for name in arguments.names or targets]
    sys.exit(not all(outcomes))


if __name__ == "__main__":
    main()
