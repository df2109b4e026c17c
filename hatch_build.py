"""Points the root package's dependencies at this repository's own packages, never at an index."""

import os
import tomllib
from pathlib import Path
from typing import Any

from hatchling.metadata.plugin.interface import MetadataHookInterface


class MembersHook(MetadataHookInterface):
    """Turns each `folder[extra]` in this hook's table of pyproject.toml into a requirement."""

    def update(self, metadata: dict[str, Any]) -> None:
        metadata["dependencies"] = [self._requirement(member) for member in self.config["members"]]
        metadata["optional-dependencies"] = {
            extra: [self._requirement(member)] for extra, member in self.config["extras"].items()
        }

    def _requirement(self, member: str) -> str:
        folder, bracket, extra = member.partition("[")
        path = Path(self.root, folder).resolve()
        project = tomllib.loads((path / "pyproject.toml").read_text("utf-8"))["project"]
        name = project["name"] + bracket + extra
        # pip knows nothing of workspaces, so when it builds from source it needs the paths.
        if "PIP_BUILD_TRACKER" in os.environ:
            return f"{name} @ {path.as_uri()}"
        # A wheel must not hold a path. The version's local label is one that PyPI cannot serve.
        return f"{name}=={project['version']}"
