"""The one kind of error that users are meant to see."""

from collections.abc import Iterable
from difflib import get_close_matches


class UserError(ValueError):
    """A fault in the user's data or settings. The message names the cause and the fix; the exit status is 2."""


def suggest(name: str, valid: Iterable[str], most: int = 30) -> str:
    """The sentences that follow "no such name": the closest valid name, then the valid ones."""
    names = list(valid)
    folded = {candidate.casefold(): candidate for candidate in names}
    closest = get_close_matches(name.casefold(), folded, n=1)
    guess = f"Did you mean {folded[closest[0]]!r}? " if closest else ""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return f"{guess}Choose from: {', '.join(names[:most])}{more}."
