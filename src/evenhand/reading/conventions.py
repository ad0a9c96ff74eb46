"""Settling what a cell cannot show by itself: the decimal mark of `1,234` and the order of `01/02/2024`."""

from collections import Counter
from collections.abc import Mapping

Votes = Mapping[str, Counter[str]]  # by column, the cells that show each choice. Keys that end in `?` show none


def winner(votes: Counter[str]) -> str | None:
    """The choice that the telling cells agree on, but for a few slips."""
    shown = {choice: count for choice, count in votes.items() if not choice.endswith("?")}
    return next((choice for choice, count in shown.items() if 5 * count > 4 * sum(shown.values())), None)


def settle(votes: Votes, usual: str | None = None) -> dict[str, str | None]:
    """For each column, what its own cells show, or else what the other columns show, or else what is usual."""
    own = {name: winner(cast) for name, cast in votes.items()}
    shown = set(own.values()) - {None}
    shared = shown.pop() if len(shown) == 1 else usual
    telling = {name for name, cast in votes.items() if any(not choice.endswith("?") for choice in cast)}
    return {name: own[name] if name in telling else shared for name in votes}


def departures(votes: Votes, learned: Mapping[str, str | None], usual: str | None = None) -> dict[str, str]:
    """The columns of a new file whose choice is not the learned one. A file that shows no change has made none."""
    if usual is None and all(winner(votes[name]) in (None, learned[name]) for name in votes):
        return {}
    return {name: choice for name, choice in settle(votes, usual).items() if choice and choice != learned[name]}


def all_settled(votes: Votes) -> bool:
    """Whether more rows could not change the outcome: some column shows a choice, and none is waiting for one."""
    undecided = [cast for cast in votes.values() if winner(cast) is None]
    is_waiting = any(choice.endswith("?") for cast in undecided for choice in cast)
    return not votes or (len(undecided) < len(votes) and not is_waiting)
