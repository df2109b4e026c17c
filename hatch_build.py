"""Writes the root package's requirements from the folders that pyproject.toml lists."""

import os
import tomllib
from pathlib import Path
from typing import Any

from hatchling.metadata.plugin.interface import MetadataHookInterface


class MembersHook(MetadataHookInterface):
    """Turns each `folder[extra]` into a requirement on the distribution in that folder."""

    def update(self, metadata: dict[str, Any]) -> None:
        if Path(self.root, "PKG-INFO").exists():
            return  # An sdist has no members, and its requirements are already written.
        metadata["dependencies"] = list(map(self._requirement, self.config["members"]))
        metadata["optional-dependencies"] = {
            extra: list(map(self._requirement, members))
            for extra, members in self.config["extras"].items()
        }

    def _requirement(self, member: str) -> str:
        folder, bracket, extra = member.partition("[")
        path = Path(self.root, folder).resolve()
        project = tomllib.loads((path / "pyproject.toml").read_text("utf-8"))["project"]
        name = project["name"] + bracket + extra
        # pip has no workspaces: without a path, it would look for the name on an index.
        if "PIP_BUILD_TRACKER" in os.environ:
            return f"{name} @ {path.as_uri()}"
        # uv finds the member through [tool.uv.sources], and a published wheel may hold no path.
        return f"{name}~={project['version']}"
