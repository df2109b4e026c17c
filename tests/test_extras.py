"""The advice for a missing extra, for each tool that may have installed Tagwell."""

import json
import sys

import pytest

import tagwell

GIT = {"url": "https://example.org/t.git", "vcs_info": {"vcs": "git", "requested_revision": "v1"}}
FOLDER = {"url": "file:///src/tagwell", "dir_info": {}}
RECEIPT = '[tool]\nrequirements = [{ name = "tagwell", extras = ["llm"] }%s]'


@pytest.mark.parametrize(
    ("installer", "files", "origin", "command"),
    [
        ("pip", {}, FOLDER, "python -m pip install 'tagwell[mcp] @ file:///src/tagwell'"),
        ("pip", {}, {}, "python -m pip install '.[mcp]'"),
        ("uv", {}, FOLDER, "uv pip install --python python 'tagwell[mcp] @ file:///src/tagwell'"),
        (
            "pip",
            {"pipx_metadata.json": "{}"},
            GIT,
            "pipx runpip tagwell install --no-cache-dir "
            "'tagwell[mcp] @ git+https://example.org/t.git@v1'",
        ),
        (
            "uv",
            {"uv-receipt.toml": RECEIPT % ""},
            FOLDER,
            "uv tool install 'tagwell[llm,mcp] @ file:///src/tagwell'",
        ),
        (
            "uv",
            {"uv-receipt.toml": RECEIPT % ', { name = "tagwell-money" }'},
            FOLDER,
            "uv pip install --python python 'tagwell[mcp] @ file:///src/tagwell'",
        ),
    ],
    ids=["pip", "wheels", "uv pip", "pipx", "uv tool", "uv tool with a plugin"],
)
def test_the_command_suits_the_installer(tmp_path, monkeypatch, installer, files, origin, command):
    prefix = tmp_path / "tagwell"
    info = prefix / "tagwell-1.0.dist-info"
    info.mkdir(parents=True)
    (info / "INSTALLER").write_text(installer)
    (info / "direct_url.json").write_text(json.dumps(origin))
    for name, text in files.items():
        (prefix / name).write_text(text)
    monkeypatch.syspath_prepend(prefix)
    monkeypatch.setattr(sys, "prefix", str(prefix))
    monkeypatch.setattr(sys, "executable", "python")
    assert tagwell.install_advice("mcp").endswith(f"run {command}")
