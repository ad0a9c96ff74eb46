"""Typed values, written back the way the user would write them."""

import numpy as np

from evenhand.table.notation import Notation

MOST_CHARACTERS = 60


def written(amount: float, kind: str, notation: Notation, digits: int = 7) -> str:
    """`amount` is a number, a date in days since 1970, or the length of a text."""
    if kind == "date":
        return str(np.datetime64(round(amount * 1440), "m")).replace("T", " ").removesuffix(" 00:00")
    if kind == "text":
        return f"{amount:.0f} characters"
    if notation.symbol == "%" and notation.fractions:
        amount *= 100
    number = f"{amount:.0f}" if 10 ** (digits - 1) <= abs(amount) < 1e15 else f"{amount:z.{digits}g}"
    number = number.replace(".", notation.decimal)
    signed = number + "%" if notation.symbol == "%" else notation.symbol + number
    return f"{signed} {notation.unit}".strip()


def shortened(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= MOST_CHARACTERS else line[: MOST_CHARACTERS - 1] + "…"
