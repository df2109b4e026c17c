"""Writing other products' exports, and reading them as an import does."""

import json
import zipfile
from collections import Counter

import tagwell


class Read:
    """What the importers make of a path, with no store."""

    def __init__(self, path, **options):
        entries = list(tagwell.read_files(path, **options))
        self.problems = [each for each in entries if isinstance(each, tagwell.Problem)]
        self.records = [each for each in entries if hasattr(each, "content")]
        self.skipped = Counter()
        for each in entries:
            if isinstance(each, tagwell.Skipped):
                self.skipped[each.reason] += each.entries
        self.texts = [record.content for record in self.records]
        self.ids = [record.id for record in self.records]
        self.threads = [record.thread for record in self.records]
        self.times = [r.written_at and r.written_at.isoformat() for r in self.records]
        self.speakers = self.values("speaker")

    def values(self, label):
        pairs = (text.split(":", 1) for record in self.records for text in record.properties)
        return [value for name, value in pairs if name == label]


def write(path, content):
    """Write bytes, text or JSON."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(as_bytes(content))
    return path


def write_zip(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, as_bytes(content))
    return path


def as_bytes(content):
    if isinstance(content, bytes):
        return content
    return (content if isinstance(content, str) else json.dumps(content)).encode()


def jsonl(*lines):
    return "".join(f"{json.dumps(line)}\n" for line in lines)


def claude_code_line(kind, content, uuid, session="s1", cwd="/src/shop", **more):
    return {
        "parentUuid": None,
        "isSidechain": False,
        "cwd": str(cwd),
        "sessionId": session,
        "type": kind,
        "message": {"id": "msg_1", "role": kind, "content": content},
        "uuid": uuid,
        "timestamp": "2026-03-01T10:00:00.000Z",
        **more,
    }


def codex_line(kind, second=0, **payload):
    return {"timestamp": f"2026-03-01T10:00:{second:02}.000Z", "type": kind, "payload": payload}


def codex_event(kind, text, second=0):
    return codex_line("event_msg", second, type=kind, message=text)
