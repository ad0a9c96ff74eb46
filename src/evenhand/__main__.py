"""`python -m evenhand`, for where the `evenhand` command is not on the PATH."""

from evenhand.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
