"""Run a real coding agent against a scripted model. `real_clients.py` starts this with no network.

Standard input is a job: `command`, `env`, `cwd` and `replies`. A reply is a list of parts, each
text or a `[tool, arguments]` call. Standard
output gets the client's exit status and output, and the requests that the model was sent.
"""

import fcntl
import json
import socket
import struct
import subprocess
import sys
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PORT = 8471
URL = f"http://127.0.0.1:{PORT}"
SIOCSIFFLAGS, IFF_UP = 0x8914, 1


def new_id(prefix):
    return f"{prefix}_{uuid.uuid4().hex}"


def anthropic(parts):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": new_id("msg"), "role": "assistant", "model": "fake", "content": []}
    yield {"type": "message_start", "message": {**message, "type": "message", "usage": usage}}
    for index, part in enumerate(parts):
        if isinstance(part, str):
            block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": part}
        else:
            block = {"type": "tool_use", "id": new_id("toolu"), "name": part[0], "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(part[1])}
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    reason = "end_turn" if isinstance(parts[-1], str) else "tool_use"
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
    yield {"type": "message_stop"}


def openai(parts):
    response = {"id": new_id("resp")}
    yield {"type": "response.created", "response": response}
    for part in parts:
        if isinstance(part, str):
            content = [{"type": "output_text", "text": part}]
            item = {"type": "message", "role": "assistant", "id": new_id("msg"), "content": content}
        else:
            namespace, _, name = part[0].rpartition(".")
            item = {"name": name, "call_id": new_id("call"), "namespace": namespace or None}
            if isinstance(part[1], str):
                item |= {"type": "custom_tool_call", "input": part[1]}
            else:
                item |= {"type": "function_call", "arguments": json.dumps(part[1])}
        yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": response}


def google(parts):
    parts = [
        {"text": part}
        if isinstance(part, str)
        else {"functionCall": {"name": part[0], "args": part[1]}}
        for part in parts
    ]
    yield {"candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}]}


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path = self.path.partition("?")[0]
        endings = {"/messages": anthropic, "/responses": openai, ":streamGenerateContent": google}
        if not (events := next((f for end, f in endings.items() if path.endswith(end)), None)):
            self.send_error(404)
            return
        self.server.requests.append(request)
        # A request with no tools is one of the client's own, such as for a title.
        scripted = request.get("tools") and self.server.replies
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in events(self.server.replies.pop(0) if scripted else ["Noted."]):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_):
        pass


def main():
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        raise SystemExit("this must run in a network namespace that has only loopback")
    with socket.socket() as control:
        fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    job = json.load(sys.stdin)
    server = ThreadingHTTPServer(("127.0.0.1", PORT), Model)
    server.replies, server.requests = job["replies"], []
    threading.Thread(target=server.serve_forever, daemon=True).start()
    done = subprocess.run(
        job["command"],
        env=job["env"],
        cwd=job["cwd"],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=240,
    )
    output = done.stdout + done.stderr
    json.dump(
        {"status": done.returncode, "output": output, "requests": server.requests}, sys.stdout
    )


if __name__ == "__main__":
    main()
