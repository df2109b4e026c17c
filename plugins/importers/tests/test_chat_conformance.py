"""Each chat importer passes the conformance kit."""

import pytest
from support.exports import claude_code_line, codex_event, codex_line, jsonl, write

from tagwell.testing import ImporterConformance

MAIL = "From: Ana <ana@example.org>\nMessage-ID: <1@example.org>\nSubject: Café\n\nAt six\n"
NODE = {"message": {"author": {"role": "user"}, "content": {"parts": ["Café"]}}}
SAMPLES = {
    "chatgpt": [{"id": "c1", "mapping": {"1": NODE}}],
    "claude": [{"uuid": "c1", "chat_messages": [{"uuid": "1", "sender": "human", "text": "Café"}]}],
    "claude-code": jsonl(claude_code_line("user", "Café", "1")),
    "codex": jsonl(codex_line("session_meta", id="t1"), codex_event("user_message", "Café")),
    "slack": [{"type": "message", "user": "U1", "text": "Café", "ts": "1772359200.000100"}],
    "whatsapp": "14/03/2026, 10:00 - Ana: Café\nat six\n14/03/2026, 10:01 - Rui: ok\n",
    "telegram": {"id": 1, "messages": [{"id": 1, "date_unixtime": "1772359200", "text": "Café"}]},
    "mbox": f"From ana@example.org Sun Mar  1 09:00:00 2026\n{MAIL}",
    "eml": MAIL,
    "mcp-memory": jsonl({"type": "entity", "name": "Ana", "observations": ["Likes cafés"]}),
    "mem0": {"results": [{"id": "m1", "memory": "Likes cafés"}]},
}


class TestChatImporters(ImporterConformance):
    @pytest.fixture(autouse=True, params=SAMPLES)
    def _each_importer(self, request, tmp_path):
        self.importer = request.param
        self.samples = [write(tmp_path / "samples" / "export", SAMPLES[request.param])]
