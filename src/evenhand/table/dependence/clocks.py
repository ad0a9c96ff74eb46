"""Orders in which labels may run: that of a date, of a number that could be a clock, or of the file."""

from dataclasses import replace

import numpy as np

from evenhand.table.dependence.clues import Clue
from evenhand.table.dependence.pairs import Pairs, Ranking, Suspect

FEWEST_MOMENTS = {"date": 12, "number": 50}
MOST_CLOCKS, MOST_STREAMS = 4, 4
FAR, NOT_SO_FAR = 1 / 20, 1 / 100  # of the rows, from a partner to a rival
WANDERING = 0.25  # the resemblance of neighbours, above which the features themselves move with the clock
LEAST_AGREEMENT = 0.15


def suspected_clocks(clues: list[Clue], random: np.random.Generator) -> list[Suspect]:
    streams = [clue for clue in clues if 1 < len(clue.sizes) <= len(clue.codes) / 10 and clue.can_name]
    streams = sorted(streams, key=lambda clue: clue.kind == "number")[:MOST_STREAMS]
    timed = [clue for clue in clues if len(clue.sizes) >= FEWEST_MOMENTS.get(clue.kind, np.inf)]
    ranked = [_by_column(clue, clues, streams, random) for clue in timed if np.mean(clue.codes < 0) <= 0.05]
    ranked = sorted((found for found in ranked if found[1]), key=lambda found: -found[0])
    by_column = [suspect for _, suspects in ranked[:MOST_CLOCKS] for suspect in suspects]
    return by_column + _by_file_order(clues, streams, random)


def _by_column(
    clock: Clue, clues: list[Clue], streams: list[Clue], random: np.random.Generator
) -> tuple[int, list[Suspect]]:
    """How many signs of a clock the column shows, and its suspects."""
    steps, dated = np.diff(np.unique(clock.values.dropna().to_numpy())), clock.kind == "date"
    ticks = np.mean(steps == np.median(steps)) > 0.9 and np.ptp(clock.sizes[1:-1]) <= np.median(clock.sizes) / 2
    claim, pairs = f"The labels run in the order of {clock.name!r}", _neighbours(clock.codes, None, FAR, random)
    suspect = Suspect(claim, (clock.name,), clock.codes, pairs, LEAST_AGREEMENT, in_time=True)
    wanders = pairs.resemblance(clues, suspect.columns) > WANDERING
    if ticks and wanders and not dated:  # the rows of one day's number are neighbours too
        moments = np.where(clock.codes < 0, -1, np.argsort(np.lexsort((random.random(len(clock.codes)), clock.codes))))
        suspect = replace(suspect, pairs=_neighbours(moments, None, FAR, random))
    if signs := sum(map(int, (dated, ticks, clock.in_file_order, wanders))):
        suspect = replace(suspect, is_calendar=dated and signs > 1)
        return signs, [suspect, *(_in_streams(suspect, clue, random) for clue in streams if clue is not clock)]
    # Any number that the label depends on puts it in a few runs. So this one must pass evenly, and make many.
    spans = np.diff(clock.values.quantile(np.linspace(0.05, 0.95, 7)))
    even = spans.max() <= 1.5 * spans.min()
    return 0, [replace(suspect, pairs=_neighbours(clock.codes, None, NOT_SO_FAR, random))] if even else []


def _by_file_order(clues: list[Clue], streams: list[Clue], random: np.random.Generator) -> list[Suspect]:
    claim, moments = "The labels run in the order of the file", np.arange(len(clues[0].codes))
    suspect = Suspect(claim, (), moments, _neighbours(moments, None, FAR, random), LEAST_AGREEMENT, in_time=True)
    # A file that is sorted by shop has its labels in runs, but not within a shop.
    if sorted_by := [clue for clue in clues if clue.kind != "date" and _in_blocks(clue)]:
        return [_in_streams(suspect, max(sorted_by, key=lambda clue: len(clue.sizes)), random)]
    return [suspect, *(_in_streams(suspect, clue, random) for clue in streams)]


def _in_blocks(clue: Clue) -> bool:
    changes = int(np.count_nonzero(np.diff(clue.codes)))
    return 1 < len(clue.sizes) <= len(clue.codes) / 3 and changes < 1.2 * len(clue.sizes)


def _in_streams(suspect: Suspect, clue: Clue, random: np.random.Generator) -> Suspect:
    """Where several machines write to one log, a row's neighbour is its own machine's next row."""
    streams = clue.codes + 1
    return replace(suspect, pairs=_neighbours(suspect.codes, streams, FAR, random), streams=streams, is_calendar=False)


def _neighbours(moments: np.ndarray, streams: np.ndarray | None, far: float, random: np.random.Generator) -> Pairs:
    """A row's partner is of the next moment in its stream, and its rival is a good deal later."""
    if streams is None:
        codes, streams = moments, np.zeros(len(moments), np.int64)
    else:
        codes = np.unique(streams * len(moments) + moments, return_inverse=True)[1]
    ranking = Ranking.of(np.where(moments < 0, -1, codes), random)
    (places, partners), stream = ranking.with_next_code(), streams[ranking.order]
    lengths = np.bincount(stream)[stream[places]]
    rivals = partners + np.minimum(np.maximum(far * lengths, 20), lengths // 2).astype(int)
    usable = rivals < np.cumsum(np.bincount(stream))[stream[places]]
    return Pairs(*ranking.order[np.array([places, partners, rivals])[:, usable]]).thinned()
