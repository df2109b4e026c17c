"""What a person does on a page, in a real browser."""

from pathlib import Path

NOTES = Path(__file__).parents[2] / "examples" / "notes.jsonl"


def results(page):
    return page.locator("#results .record a.content")


def button(page, name):
    return page.get_by_role("button", name=name)


def link(page, name):
    return page.get_by_role("link", name=name, exact=True)


def drop(page, *paths):
    """As from a file manager, which is the only way to drop a folder."""
    session = page.context.new_cdp_session(page)
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": step, "x": 600, "y": 300, "data": data})
