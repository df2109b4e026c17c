"""Notes and commands' output lose the same escape sequences."""

import pytest
from support.files import read

from tagwell_importers.coding.commands import outcomes
from tagwell_importers.coding.steps import Step


@pytest.mark.parametrize("code", ["\x1b[1;31m", "\x1b[38:5:196m", "\x1b[?25l", "\x1b[2 q", "\x1b"])
def test_no_part_of_an_escape_sequence_is_kept(code):
    step = Step("command", "pytest", f"{code}1 failed", failed=True)
    [outcome] = outcomes([step])
    assert outcome.failed.error == "1 failed"
    assert "tags:red" in read("a.md", f"{code}#red").drafts[0].properties
