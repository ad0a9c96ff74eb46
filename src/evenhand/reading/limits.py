"""The largest table that training takes. Prediction streams, so it takes any number of rows."""

from pathlib import Path

from evenhand.errors import UserError

MOST_ROWS = 5_000_000
MOST_COLUMNS = 25_000
MOST_CELLS = 100_000_000
MOST_CLASSES = 1_000
MOST_BYTES = 2_000_000_000  # once unpacked
LONGEST_LINE = 8_000_000


def check_shape(path: Path, rows: int, columns: int) -> None:
    for count, most, noun, fix in (
        (columns, MOST_COLUMNS, "columns", "Save it with fewer columns"),
        (rows, MOST_ROWS, "rows", "Use a sample of its rows"),
        (rows * columns, MOST_CELLS, "cells", "Use a sample of its rows, or fewer columns"),
    ):
        if count > most:
            raise UserError(f"{path.name} is over the limit of {most:,} {noun}. {fix}.")


def check_size(path: Path, size: int) -> None:
    if size > MOST_BYTES:
        raise UserError(f"{path.name} is over the limit of {MOST_BYTES / 1e9:g} GB unpacked. Use a sample of its rows.")
