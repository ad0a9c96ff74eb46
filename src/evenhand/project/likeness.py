"""Telling a later edition of a table from another table."""

from collections.abc import Iterable


def mostly_the_same(names: Iterable[str], others: Iterable[str]) -> bool:
    """Whether the two share more than half of all their names, whatever the order or the case."""
    one, other = ({name.casefold() for name in each} for each in (names, others))
    return 2 * len(one & other) > len(one | other)
