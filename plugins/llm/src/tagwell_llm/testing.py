"""A fake OpenAI-compatible server on loopback, for tests and benchmarks.

    with FakeServer(delay=0.2) as server:
        os.environ["OPENAI_BASE_URL"] = server.url

`python -m tagwell_llm.testing DELAY` serves from a process of its own. It prints its URL and, when
its standard input closes, its usage as JSON.
"""

import json
import re
import sys
import threading
from collections import Counter, deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

CHARACTERS_PER_TOKEN = 4


@dataclass(frozen=True)
class Reply:
    """One scripted reply. With no fields set, it is a plausible answer."""

    text: str | None = None
    """What the model says."""
    body: bytes | None = None
    """The whole HTTP body, in place of a chat completion."""
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    delay: float = 0
    drip: float = 0
    """Seconds between the body's bytes."""
    hang_up: bool = False
    finish_reason: str = "stop"
    refusal: str | None = None


def plausible_answer(request: dict[str, Any]) -> str:
    """The record's longest word as its tag, or its first capitalised and long words as cues."""
    quoted = [each["content"] for each in request["messages"] if each["content"].startswith('"')]
    words = re.findall(r"[^\W_]{1,30}", json.loads(quoted[-1]))
    if '{"tag"' in request["messages"][0]["content"]:
        return json.dumps({"tag": max(words, key=len, default="remark")})
    return json.dumps({"cues": [word for word in words if word.istitle() or len(word) > 6][:6]})


class FakeServer:
    """Answers after `delay` seconds: with the replies in `script` first, then plausibly."""

    def __init__(self, delay: float = 0) -> None:
        self.script: deque[Reply] = deque()
        self.requests: list[dict[str, Any]] = []
        """Each request's JSON, with its `authorization` header added."""
        self.usage: Counter[str] = Counter()
        """`prompt_tokens` and `completion_tokens`, estimated at four characters a token."""
        self.most_at_once = 0
        self.gather = 0
        """Hold replies, for up to five seconds, until this many requests have been open at once."""
        self._delay = delay
        self._waiting = 0
        self._lock = threading.Condition()
        self._closing = threading.Event()
        respond = self._respond

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                with suppress(ConnectionError):
                    respond(self)

        class Server(ThreadingHTTPServer):
            request_queue_size = 128

        self._server = Server(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    def _respond(self, http: BaseHTTPRequestHandler) -> None:
        request = json.loads(http.rfile.read(int(http.headers["content-length"])))
        with self._lock:
            self.requests.append({**request, "authorization": http.headers["authorization"]})
            reply = self.script.popleft() if self.script else Reply()
            self._waiting += 1
            self.most_at_once = max(self.most_at_once, self._waiting)
            self._lock.notify_all()
            self._lock.wait_for(lambda: self.most_at_once >= self.gather, timeout=5)
        self._closing.wait(self._delay + reply.delay)
        with self._lock:
            self._waiting -= 1
            body = self._completion(request, reply) if reply.body is None else reply.body
        if reply.hang_up:
            return
        http.send_response_only(reply.status)
        headers = {"content-type": "application/json", "content-length": str(len(body))}
        for header in (headers | reply.headers).items():
            http.send_header(*header)
        http.end_headers()
        for piece in [bytes([byte]) for byte in body] if reply.drip else [body]:
            http.wfile.write(piece)
            self._closing.wait(reply.drip)

    def _completion(self, request: dict[str, Any], reply: Reply) -> bytes:
        text = plausible_answer(request) if reply.text is None else reply.text
        prompt = "".join(message["content"] for message in request["messages"])
        usage = {
            "prompt_tokens": len(prompt) // CHARACTERS_PER_TOKEN,
            "completion_tokens": len(text) // CHARACTERS_PER_TOKEN,
        }
        self.usage.update(usage)
        content = None if reply.refusal else text
        message = {"role": "assistant", "content": content, "refusal": reply.refusal}
        choice = {"message": message, "finish_reason": reply.finish_reason}
        return json.dumps({"choices": [choice], "usage": usage}).encode()


if __name__ == "__main__":
    with FakeServer(float(sys.argv[1]) if sys.argv[1:] else 0) as server:
        print(server.url, flush=True)
        sys.stdin.read()
        print(json.dumps(server.usage))
