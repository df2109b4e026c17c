"""Puts the repository's shipped profiles into the package."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class ProfilesHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # An editable install reads them where they are, and an sdist already holds them.
        if version == "editable" or Path(self.root, "src/tagwell/profiles").is_dir():
            return
        package = "src/tagwell" if self.target_name == "sdist" else "tagwell"
        profiles = Path(self.root).parent / "profiles"
        build_data["force_include"][str(profiles)] = f"{package}/profiles"
