"""Prints pip's arguments for an editable install: of the `default` members, or `all` of them."""

import sys
import tomllib
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parent.parent


def settings(folder: Path) -> dict[str, Any]:
    return tomllib.loads((folder / "pyproject.toml").read_text("utf-8"))


def all_members() -> list[Path]:
    patterns = settings(ROOT)["tool"]["uv"]["workspace"]["members"]
    return sorted(path.parent for each in patterns for path in ROOT.glob(f"{each}/pyproject.toml"))


def with_extras(member: Path) -> str:
    extras = ",".join(settings(member)["project"].get("optional-dependencies", ()))
    return member.relative_to(ROOT).as_posix() + (f"[{extras}]" if extras else "")


if __name__ == "__main__":
    default = settings(ROOT)["tool"]["hatch"]["metadata"]["hooks"]["custom"]["members"]
    chosen = {"default": default, "all": map(with_extras, all_members())}[sys.argv[1]]
    print(*(f"-e ./{member}" for member in chosen))
