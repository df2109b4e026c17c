"""Really install plugins, from source text, into a folder that lasts for one test.

    def test_upgrade(distributions):
        distributions.install("shout", SOURCE, version="1.0")
        distributions.install("shout", NEWER_SOURCE, version="2.0")

The folder is on `sys.path` and on `PYTHONPATH`, so subprocesses see the plugins too.
"""

import ast
import importlib
import shutil
import subprocess
import sys
import tempfile
import textwrap
import zipfile
from pathlib import Path

from uv import find_uv_bin


def module_name(name):
    return "tagwell_" + name.replace("-", "_")


def write_wheel(folder, name, source, version, entry_points, group="tagwell.plugins"):
    module = module_name(name)
    info = f"{module}-{version}.dist-info"
    declared = "".join(f"{key} = {module}:{target}\n" for key, target in entry_points.items())
    files = {
        f"{module}.py": source,
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: tagwell-{name}\nVersion: {version}\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{info}/entry_points.txt": f"[{group}]\n{declared}",
    }
    files[f"{info}/RECORD"] = "".join(f"{path},,\n" for path in [*files, f"{info}/RECORD"])
    wheel = folder / f"{module}-{version}-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        for path, text in files.items():
            archive.writestr(path, text)
    return wheel


class Distributions:
    """The plugins installed in the folder `site`."""

    def __init__(self, site):
        self.site = Path(site)
        self.site.mkdir(parents=True, exist_ok=True)
        self._installed = set()

    def install(self, name, source, version="1.0", *, entry_points=None, group="tagwell.plugins"):
        """Install the distribution tagwell-NAME, in place of any other version of it.

        The plugin `name` is the last class in `source`, unless `entry_points` maps plugin names
        to attributes. Whatever loads it next gets the new code, as after a restart.
        """
        source = textwrap.dedent(source)
        if entry_points is None:
            classes = [node for node in ast.parse(source).body if isinstance(node, ast.ClassDef)]
            entry_points = {name: classes[-1].name}
        with tempfile.TemporaryDirectory() as folder:
            wheel = write_wheel(Path(folder), name, source, version, entry_points, group)
            self._uv("install", "--no-index", "--no-deps", "--reinstall", wheel)
        self._installed.add(name)
        self._forget(name)

    upgrade = install

    def install_project(self, folder):
        """Build and install the project in `folder`, which is named tagwell-NAME."""
        self._uv("install", "--no-index", "--no-deps", "--no-build-isolation", folder)
        name = folder.name.removeprefix("tagwell-")
        self._installed.add(name)
        self._forget(name)

    def uninstall(self, name):
        self._uv("uninstall", f"tagwell-{name}")
        self._forget(name)

    def close(self):
        for name in self._installed:
            self._forget(name)

    def _forget(self, name):
        sys.modules.pop(module_name(name), None)
        # Bytecode is trusted by size and whole seconds, which two quick installs can share.
        shutil.rmtree(self.site / "__pycache__", ignore_errors=True)
        importlib.invalidate_caches()

    def _uv(self, *arguments):
        place = ["--target", self.site, "--python", sys.executable]
        alone = ["--offline", "--no-cache", "--no-config", "--quiet"]
        subprocess.run([find_uv_bin(), "pip", *arguments, *place, *alone], check=True)
