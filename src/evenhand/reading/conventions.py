"""Settling what a cell cannot show by itself: the decimal mark of `1,234` and the order of `01/02/2024`."""

from collections import Counter
from collections.abc import Iterable, Mapping

Votes = Mapping[str, Counter[str]]  # by column


def winner(votes: Counter[str], first: str, second: str) -> str | None:
    """The choice that the telling cells agree on, but for a few slips."""
    for choice, other in ((first, second), (second, first)):
        if votes[choice] > 4 * votes[other]:
            return choice
    return None


def settle(votes: Votes, first: str, second: str, usual: str | None = None) -> dict[str, str | None]:
    """For each column, what its own cells show, or else what the other columns show, or else what is usual."""
    own = {name: winner(cast, first, second) for name, cast in votes.items()}
    shown = set(own.values()) - {None}
    shared = shown.pop() if len(shown) == 1 else usual
    return {name: own[name] or (None if cast[first] and cast[second] else shared) for name, cast in votes.items()}


def departures(
    votes: Votes, learned: Mapping[str, str | None], first: str, second: str, usual: str | None = None
) -> dict[str, str]:
    """The columns of a new file whose choice is not the learned one. A file that shows no change has made none."""
    if usual is None and all(winner(votes[name], first, second) in (None, learned[name]) for name in votes):
        return {}
    return {
        name: choice
        for name, choice in settle(votes, first, second, usual).items()
        if choice and choice != learned[name]
    }


def all_settled(columns: Iterable[Counter[str]], first: str, second: str) -> bool:
    """Whether more rows could not change the outcome: some column shows a choice, and none is waiting for one."""
    votes = list(columns)
    undecided = [cast for cast in votes if winner(cast, first, second) is None]
    is_waiting = any(key.endswith("?") for cast in undecided for key in +cast)  # a cell reads both ways
    return not votes or (len(undecided) < len(votes) and not is_waiting)
