"""The subcommands that this distribution adds to `tagwell`."""
