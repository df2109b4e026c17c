import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[3] / "examples" / "coding_agent.py"


@pytest.mark.slow
def test_the_example_recalls_mondays_answer_on_friday():
    done = subprocess.run([sys.executable, EXAMPLE], capture_output=True, text=True)

    assert (done.returncode, done.stderr) == (0, "")
    assert "moved to port 6543" in done.stdout.partition("<tagwell-memory>")[2]
