"""`python -m tagwell_hooks run CLIENT`, the command that `tagwell hooks install` writes.

If this package is removed, that command exits 1. `tagwell hooks run` would then exit 2, as any
unknown subcommand does, and the client would block every prompt.
"""

import sys

import tagwell_cli

if __name__ == "__main__":
    if sys.argv[1:2] != ["run"]:
        sys.exit(tagwell_cli.main(["hooks", *sys.argv[1:]]))
    with tagwell_cli.short_lived():
        from tagwell_hooks.run import main

        sys.exit(main(sys.argv[2:]))
