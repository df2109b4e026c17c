"""Uses the commands and flags that this release added."""

import json
import os
import subprocess
import sys
from pathlib import Path

from transcript import RECORDS, command, finish, note, run_script

NEW = """--filter '{"tier": {"$ne": "lead"}}' --without draft"""
FILTERS = f"--where org:Acme --about 2027-03 --written 2026 {NEW}"
PAST = f"{NEW} --include-past"
TIMES = "--date-order dmy --timezone Asia/Tokyo --exclude Private.md"
COLUMNS = "--encoding utf-8 --map content=Text --keep Team --ignore Secret --extra keep"
NOTE = "---\ncreated: 2026-03-04\n---\n# Oslo\n\nStaying with [[Ann]].\n\n# Costs\n\nAbout 900.\n"
TURN = {
    "type": "user",
    "uuid": "1",
    "sessionId": "sunday",
    "cwd": str(Path.cwd()),
    "timestamp": "2026-03-01T09:00:00Z",
    "message": {"role": "user", "content": "Rename the billing module."},
}
FILES = {
    ".claude/projects/shop/sunday.jsonl": json.dumps(TURN),
    "records.jsonl": "\n".join(map(json.dumps, RECORDS)),
    "table.csv": "id,content,written_at\nrow,Cafe opens,02/03/2020\n",
    "vault/Trip.md": NOTE,
    "vault/Private.md": NOTE,
}
SCRIPT = f"""\
import records.jsonl --profile agent
import table.csv {TIMES}
extract --file table.csv {TIMES} --profile chat
get row
add 'Ann lives in Paris.' --id paris --written-at 2026-01-01 --thread ann --data '{{"a": [1]}}'
similar 'Ann lives in Berlin.' -n 1 --thread ann {PAST}
similar 'Acme renewed the contract' --limit 1 {FILTERS}
add 'Ann lives in Berlin.' --id berlin --written-at 2026-02-01 --supersedes paris --expires-at 2999
get paris --around 1 --include-past
search Paris --exact {PAST}
update berlin --clear supersedes --data 5 --expires-at 2998
update berlin --supersedes paris
context contract --max-tokens 200 --exclude-thread call {FILTERS}
context launch --thread call --include-past
timeline --thread ann {PAST}
counts --label org {PAST}
graph contents Oslo move --include-past
graph walk Oslo --depth 1 --include-past
delete --dry-run {FILTERS}
delete {FILTERS}
sync vault --namespace notes --dry-run --allow-empty --time-format %Y-%m-%d {COLUMNS}
sync vault --namespace notes --split --part-size 40 -p a:1 --property b:2 --jobs 1 {TIMES}
timeline --namespace notes
sync vault --namespace threaded --thread notes
sync no-such-folder
backup backup.db
namespaces --store backup.db
erase --namespace threaded -y
erase --namespace notes --yes
compact
tokens create admin --all-namespaces
tokens create laptop --read-only
tokens create laptop
tokens list
tokens revoke laptop
tokens revoke nobody
hooks install claude-code --settings settings.json --max-tokens 300 --timeout 120
hooks off
hooks on
hooks import claude-code
hooks status --settings settings.json
hooks uninstall --settings settings.json"""


def hook(session, **fields):
    name = "UserPromptSubmit" if "prompt" in fields else "Stop"
    event = {"hook_event_name": name, "session_id": session, "cwd": str(Path.cwd()), **fields}
    line = "hooks run claude-code --max-tokens 300 --timeout 120"
    status, out, _ = command(*line.split(), stdin=json.dumps(event))
    return line, status, out and json.loads(out)["hookSpecificOutput"]["additionalContext"]


os.environ["TAGWELL_STORE"] = "memory.db"
for name, text in FILES.items():
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)
run_script(SCRIPT)

hook("monday", prompt="Why can't the tests reach staging?")
hook("monday", last_assistant_message="The staging database moved to port 6543.")
line, status, told = hook("friday", prompt="Connect to the staging database")
note(line, [status, "<tagwell-memory>" in told, "moved to port 6543" in told])

watch = [sys.executable, "-m", "tagwell", "sync", "vault", "--watch", "--namespace=w", "--json"]
with subprocess.Popen(watch, stdout=subprocess.PIPE) as watcher:
    note("sync vault --watch", json.loads(watcher.stdout.readline()))
    watcher.terminate()
finish()
