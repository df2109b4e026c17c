"""The command line. Exit status: 0 done, 1 refused or failed, 2 wrong usage."""

import gc
import os
import sys
from collections.abc import Sequence

INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> int:
    if arguments is None:
        # This process is ours. Starting up and importing make many objects and almost no cycles.
        gc.set_threshold(200_000)
        # numpy's idle threads spin as it loads, and Tagwell multiplies no matrices.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        # Imported here because each process that `--jobs` starts imports this module again.
        from tagwell_cli.app import run

        return run(list(sys.argv[1:] if arguments is None else arguments))
    except KeyboardInterrupt:
        return INTERRUPTED
    finally:
        if arguments is None:
            # Spares Python a last search for cycles on its way out.
            gc.freeze()
