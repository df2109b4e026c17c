"""Play two conversations through the hooks, as Claude Code would, in a temporary folder."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

with tempfile.TemporaryDirectory() as project:
    settings, store = Path(project, "settings.json"), Path(project, "memory.db")
    install = [sys.executable, "-m", "tagwell", "hooks", "install", "claude-code"]
    options = [f"--settings={settings}", f"--store={store}", "--timeout=120"]
    subprocess.run([*install, *options], check=True)
    hooks = json.loads(settings.read_bytes())["hooks"]

    def send(name: str, session: str, **fields: str) -> str:
        """Run the installed command with one event, and return what it prints."""
        event = {"hook_event_name": name, "session_id": session, "cwd": project, **fields}
        command = hooks[name][0]["hooks"][0]["command"]
        return subprocess.check_output(command, shell=True, input=json.dumps(event), text=True)

    send("UserPromptSubmit", "monday", prompt="Why can't the tests reach staging?")
    send("Stop", "monday", last_assistant_message="The staging database moved to port 6543.")

    reply = send("SessionStart", "friday", source="startup")
    print(json.loads(reply)["hookSpecificOutput"]["additionalContext"])
