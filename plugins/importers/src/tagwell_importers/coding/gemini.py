"""Gemini CLI's sessions: `~/.gemini/tmp/PROJECT/chats/session-*.jsonl`, or an older `.json`."""

import re
from collections.abc import Iterable, Iterator
from pathlib import PurePath
from typing import Any

import tagwell
from tagwell_importers.chats.messages import NOTICE, as_object, as_objects, as_text, as_time
from tagwell_importers.coding.steps import COPIED, SUBAGENT, Step, todo

# Beside `chats/`. It holds the working folder, which the sessions do not.
ROOT_FILE = ".project_root"
EXIT_CODE = re.compile(r"^Exit Code: (-?\d+)", re.MULTILINE)
PLAN_FEEDBACK = re.compile(r"Plan rejected\. User feedback: (.*?)\n\nThe plan is stored", re.DOTALL)


class GeminiParser:
    client = "gemini"

    def steps(
        self, lines: Iterable[dict[str, Any]], session: str
    ) -> Iterator[Step | tagwell.Skipped]:
        # A message is written again, whole, each time that it changes.
        messages: dict[str, dict[str, Any]] = {}
        for line in lines:
            session = as_text(line.get("sessionId")) or session
            if line.get("kind") == "subagent":
                yield SUBAGENT
                return
            if (first := as_text(line.get("$rewindTo"))) in messages:
                messages = dict(list(messages.items())[: list(messages).index(first)])
            for message in [line] if "id" in line else as_objects(line.get("messages")):
                messages[as_text(message.get("id"))] = message
        written: dict[str, str] = {}
        listed = list(messages.values())
        for message, following in zip(listed, [*listed[1:], {}], strict=False):
            if _is_replayed(message) or (message.get("type") == "user" and _is_replayed(following)):
                yield COPIED
            elif message.get("type") not in ("user", "gemini"):
                yield NOTICE
            else:
                time = as_time(message.get("timestamp"))
                yield from (
                    s._replace(session=session, time=time) for s in _steps(message, written)
                )


def _is_replayed(message: dict[str, Any]) -> bool:
    """Whether a reply was copied from the model's history, as it is after compaction."""
    return message.get("type") == "gemini" and isinstance(message.get("content"), list)


def _steps(message: dict[str, Any], written: dict[str, str]) -> Iterator[Step]:
    content = message.get("content")
    parts = [as_text(part.get("text")) for part in as_objects(content) if not part.get("thought")]
    text = content if isinstance(content, str) else "".join(parts)
    if text:
        yield Step("prompt" if message["type"] == "user" else "reply", text)
    for call in as_objects(message.get("toolCalls")):
        yield Step("call")
        if call.get("status") == "success":
            call_id = as_text(call.get("id"))
            yield from (step._replace(call_id=call_id) for step in _outcome(call, written))


def _outcome(call: dict[str, Any], written: dict[str, str]) -> Iterator[Step]:
    """What a tool call did. `written` has the Markdown files so far, since a plan is one."""
    name, arguments = call.get("name"), as_object(call.get("args"))
    responses = (as_object(part.get("functionResponse")) for part in as_objects(call.get("result")))
    output = "".join(as_text(as_object(each.get("response")).get("output")) for each in responses)
    if name in ("write_file", "replace"):
        path = PurePath(as_text(arguments.get("file_path")))
        if name == "write_file" and path.suffix == ".md":
            written[path.name] = as_text(arguments.get("content"))
        yield Step(
            "edit", as_text(as_object(call.get("resultDisplay")).get("filePath")) or str(path)
        )
    elif name == "run_shell_command" and not arguments.get("is_background"):
        failed = any(code != "0" for code in EXIT_CODE.findall(output)[-1:])
        shown = as_text(call.get("resultDisplay")) or output
        yield Step("command", as_text(arguments.get("command")), shown, failed)
    elif name == "write_todos":
        yield todo(arguments.get("todos"), "description")
    elif name == "exit_plan_mode":
        if feedback := PLAN_FEEDBACK.search(output):
            yield Step("refusal", feedback[1], "the plan")
        elif "Plan approved" in output:
            yield from (Step("plan", plan) for file, plan in written.items() if file in output)
