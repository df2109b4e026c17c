"""Uses every command and flag, and notes each exit status and line of JSON."""

import json
import os
import subprocess
import sys
from pathlib import Path

from transcript import RECORDS, command, finish, note, run_script

FILTERS = "--where org:Acme --about 2027-03 --written 2026"
TABLE = (
    "--format csv --encoding cp1252 --delimiter ; --map content=Text --map written_at=Day "
    "--map id=Key --keep Team --ignore Secret --extra ignore --time-format %d/%m/%Y"
)
SPLIT = "--split --part-size 40 --root ."
FILES = {
    "records.jsonl": "\n".join(map(json.dumps, RECORDS)),
    "table.dat": "Key;Text;Day;Team;Secret;Other\nrow;Café opens;02/03/2020;ops;x;y\n",
    "guide.md": "# Pumps\n\nPumps need oil.\n\n# Valves\n\nValves need seals.\n",
    "bad.jsonl": '{"content": ""}\n',
}
SCRIPT = f"""\
search missing-store
import records.jsonl --profile graph --jobs 1
import table.dat {TABLE} -p from:table --property kind:row --thread rows
import guide.md {SPLIT} --namespace guides
import bad.jsonl
add Draft. --id d -p a:1 --property b:2 --thread t --written-at 2020-01-01
add - --id piped --written-at 2020-01-02
add ' '
update d Final. -p a:3 --property c:4 --unset b --thread u --written-at 2021-01-01
update d
get row
get turn-2 --around 1
get d --as-of 2999
get no-such-id
history d
delete piped
delete --thread u --purge
delete
tags hire
extract 'Oslo, 1 March 2027' --written-at 2026 --profile chat
extract --file table.dat {TABLE}
extract --file guide.md {SPLIT}
search 'renewing contracts' --exact --explain {FILTERS}
search '9 June 2026' --thread call -n 1 --around 1
search 'Priya Oslo' --exact --limit 1
search 'Priya Oslo' --exact --limit 1 --cursor CURSOR
timeline --query contract --by mentioned {FILTERS}
timeline --thread call --reverse -n 1
timeline --thread call --reverse --limit 1 --cursor CURSOR
timeline --histogram month
counts contract --label org --limit 5 {FILTERS}
counts --thread rows -n 5
counts -n 1 --limit 1
graph tags Priya -n 1
graph tags Priya --limit 1 --cursor CURSOR
graph contents Oslo move -n 1
graph contents Oslo move --limit 1 --cursor ''
graph links hire -n 1
graph links hire --limit 1 --cursor CURSOR
graph tag hire -n 1
graph tag hire --limit 1 --cursor CURSOR
graph walk Oslo --depth 1 --cues-per-hop 2 --tags-per-cue 2 --records-per-tag 2 -n 5
graph walk Oslo --question Where? --limit 1 --mermaid
status
namespaces
retag --dry-run
retag --force --prune --jobs 1
check --repair
export archive.jsonl
import archive.jsonl --store copy.db
migrate
plugins new fresh
search
no-such-command"""

if __name__ == "__main__":
    os.environ["TAGWELL_STORE"] = "memory.db"
    for name, text in FILES.items():
        Path(name).write_text(text, "cp1252")
    run_script(SCRIPT)

    plugins = map(json.loads, command("plugins", "--json")[1].splitlines())
    note("plugins", {row["name"]: {**row, "package": None} for row in plugins if row["selected"]})
    note("--version", command("--version")[1].split()[0])
    os.environ |= {"TAGWELL_NAMESPACE": "guides", "TAGWELL_PROFILE": "chat"}
    note("variables", json.loads(command("status", "--json")[1]))
    del os.environ["TAGWELL_PROFILE"]
    program = [sys.executable, "-m", "tagwell", "worker"]
    with subprocess.Popen(program, stderr=subprocess.PIPE, text=True) as worker:
        assert worker.stderr.readline().startswith("keeping")
        worker.terminate()
    note("worker", worker.returncode)
    finish()
