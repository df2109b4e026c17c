"""Documents and notes as sets to search, in the form of `chats.py`."""

import ast
import sysconfig
from pathlib import Path

from chats import Chat, Question

# One summary in this many is asked.
ASKED = 4
PART_OF_A_MIX = 40


def docstrings() -> Chat:
    """The body of each long docstring in Python's standard library, looked for by its summary."""
    library, found = Path(sysconfig.get_path("stdlib")), {}
    for file in sorted([*library.glob("*.py"), *library.glob("*/*.py")]):
        if file.parent.name in ("test", "site-packages"):
            continue
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
                summary, _, body = (ast.get_docstring(node) or "").partition("\n\n")
                if 5 <= len(summary.split()) <= 25 and len(body.split()) >= 25:
                    found[body] = summary
    bodies = {summary: body for body, summary in found.items()}
    records = [{"id": str(n), "content": body} for n, body in enumerate(bodies.values())]
    questions = [Question(summary, frozenset([str(n)])) for n, summary in enumerate(bodies)]
    return Chat("docstrings", records, questions[::ASKED])


def mixed(parts: list[Chat]) -> Chat:
    """One namespace that holds them all, and the first questions of each."""
    records, questions = [], []
    for part in parts:
        for record in part.records:
            thread = record.get("thread") and f"{part.name}/{record['thread']}"
            records.append(record | {"id": f"{part.name}/{record['id']}", "thread": thread})
        for question in part.questions[:PART_OF_A_MIX]:
            evidence = frozenset(f"{part.name}/{key}" for key in question.evidence)
            questions.append(Question(question.text, evidence))
    return Chat("mixed", records, questions)
