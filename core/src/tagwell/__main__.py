"""`python -m tagwell` runs the command line, which is a distribution of its own."""

if __name__ == "__main__":
    try:
        from tagwell_cli import main
    except ModuleNotFoundError:
        raise SystemExit("error: the command line is not installed; install tagwell-cli") from None
    raise SystemExit(main())
