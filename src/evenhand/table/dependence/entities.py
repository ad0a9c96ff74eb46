"""Things with several rows each: known by an identifier, by attributes that never change, or by near-copies."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from evenhand.findings import listed
from evenhand.table.dependence.clues import Clue, points_of
from evenhand.table.dependence.clumps import Neighbours, find_neighbours
from evenhand.table.dependence.pairs import LEAST_GAP, Pairs, Ranking, Suspect
from evenhand.table.grouping import connected, equal_pairs
from evenhand.table.identifiers import ID_NAME

FEWEST_ENTITIES, LARGEST_ENTITY = 10, 0.15  # the second is a share of the rows
MOST_SUSPECTS = 8  # among single columns
KEY_ROWS, KEY_COLUMNS, KEY_SEEDS = 10_000, 40, 3
BEYOND_CHANCE = 20  # times as many rows share a key as would if its columns were unrelated
# Coarse rows often nearly coincide, and a model always loses a little with its nearest neighbours.
COARSE_GAP = 0.08
LEAST_AGREEMENT, RELATIVES_AGREEMENT = 0.1, 0.25
LAST_PART = r"[-_/.:# ][^-_/.:# ]*$"


def suspected_entities(clues: list[Clue], random: np.random.Generator) -> list[Suspect]:
    by_column = [suspect for clue in clues if (suspect := _by_column(clue, clues, random))]
    by_column.sort(key=lambda suspect: suspect.least_agreement - np.mean(suspect.codes >= 0))
    named = [suspect for suspect in by_column[:MOST_SUSPECTS] if suspect.identifiers]
    unnamed = [suspect for suspect in by_column[:MOST_SUSPECTS] if not suspect.identifiers]
    suspects = *named, _by_attributes(clues, random), *unnamed, *_by_near_copies(clues, random)
    return [suspect for suspect in suspects if suspect]


def _by_column(clue: Clue, clues: list[Clue], random: np.random.Generator) -> Suspect | None:
    codes, claim, named = clue.codes, f"Rows that share a value of {clue.name!r} belong together", _is_name(clue)
    if clue.kind == "category" and not clue.is_feature:  # it differs in every row, but may be like `mouse_visit`
        codes = pd.factorize(clue.values.str.replace(LAST_PART, "", regex=True))[0]
        claim = f"Rows that share the start of {clue.name!r} belong together"
    if named:
        codes = np.append(random.permutation(codes.max() + 1), -1)[codes]
    suspect = _suspect(claim, (clue.name,), codes, clues, random)
    if suspect is None:
        return None
    if clue.kind == "date":  # new rows come from new days
        least = min(suspect.least_agreement, LEAST_AGREEMENT)
        return replace(suspect, least_agreement=least, least_gap=LEAST_GAP, last_resort=True)
    return replace(suspect, identifiers=(clue.name,), least_gap=LEAST_GAP) if named else suspect


def _is_name(clue: Clue) -> bool:
    """Whether values that are close have no more in common than any two. A quantity must show that equal is more."""
    if clue.kind != "number" or not clue.can_name:
        return clue.can_name
    handed_out = clue.in_file_order and clue.values.max() - clue.values.min() < 1.25 * len(clue.sizes)
    return bool(ID_NAME.search(clue.name)) or (handed_out and _are_even(clue.sizes))


def _are_even(sizes: np.ndarray) -> bool:
    """Small groups of like size are the work of a plan. Were each row to draw a category, sizes would vary more."""
    return bool(sizes.mean() <= 10 and sizes.var() < 0.3 * (sizes.mean() - 1))


def _suspect(
    claim: str, columns: tuple[str, ...], codes: np.ndarray, clues: list[Clue], random: np.random.Generator
) -> Suspect | None:
    """`codes` are in such an order that the next code's rows are a fair rival."""
    repeated = _repeated(codes)
    sizes = np.bincount(repeated[repeated >= 0])
    sizes = sizes[sizes > 0]
    if len(sizes) < FEWEST_ENTITIES or sizes.sum() < len(codes) / 10:
        return None
    ranking = Ranking.of(codes, random)
    places, rivals = ranking.with_next_code()
    paired = (places + 1 < ranking.ends[places]) & (repeated[ranking.order[places]] >= 0)
    pairs = Pairs(*ranking.order[np.array([places, places + 1, rivals])[:, paired]]).thinned()
    # A shop or a product also sways its rows' labels. An entity all but settles them, or leaves its mark on the
    # other features too. The more rows share a value, the likelier it is to come again, and the more is asked.
    usual_size = (sizes**2).sum() / sizes.sum()
    even = _are_even(np.bincount(codes[codes >= 0]))
    asked = 0 if even else min(0.3 + 0.03 * usual_size, 0.8)
    least = max(asked - pairs.resemblance(clues, columns), 0.5 if len(sizes) < 30 else -1)
    return Suspect(claim, columns, repeated, pairs, least, LEAST_GAP if even else COARSE_GAP)


def _repeated(codes: np.ndarray) -> np.ndarray:
    """-1 for a code that stands alone, or is too common for an entity, as `guest` or 0 may be."""
    sizes = np.bincount(codes + 1)[codes + 1]
    return np.where((sizes > 1) & (sizes <= LARGEST_ENTITY * len(codes)), codes, -1)


def _by_attributes(clues: list[Clue], random: np.random.Generator) -> Suspect | None:
    repeating = [clue for clue in clues if clue.is_feature and 1 < len(clue.sizes) < 0.9 * len(clue.codes)]
    repeating = sorted(repeating, key=lambda clue: (clue.sizes**2).sum() + (clue.codes < 0).sum() ** 2)[:KEY_COLUMNS]
    keys = [_grow_key(seed, repeating, random) for seed in repeating[:KEY_SEEDS]]
    key, _ = max(keys, key=lambda found: found[1], default=([], 0))
    if not key:
        return None
    codes = np.zeros(len(key[0].codes), np.int64)
    for clue in key:
        codes = pd.factorize(_refined(codes, clue, slice(None)), sort=True)[0]
    names = tuple(clue.name for clue in key)
    claim = f"Rows that agree in {listed([repr(name) for name in names])} belong together"
    return _suspect(claim, names, codes, clues, random)


def _refined(codes: np.ndarray, clue: Clue, rows: np.ndarray | slice) -> np.ndarray:
    return codes * (len(clue.sizes) + 1) + clue.codes[rows] + 1


def _grow_key(seed: Clue, clues: list[Clue], random: np.random.Generator) -> tuple[list[Clue], float]:
    """Adds the column in which rows that agree so far most exceed chance, until agreeing is no longer chance.

    Gives the key and the share of rows that it pairs, or no key.
    """
    # Whole values of the seed are sampled, since a sample of rows would seldom hold two of one entity.
    rows = np.argsort(random.permutation(len(seed.sizes) + 1)[seed.codes], kind="stable")[:KEY_ROWS]
    chances = {clue.name: equal_pairs(clue.codes[rows]) / (len(rows) * (len(rows) - 1) / 2) for clue in clues}
    key, codes, excess = [seed], seed.codes[rows] + 1, 1.0
    rest = [clue for clue in clues if clue is not seed and 0 < chances[clue.name] < 1]
    while rest:
        seen = np.array([equal_pairs(_refined(codes, clue, rows)) for clue in rest])
        expected = equal_pairs(codes) * np.array([chances[clue.name] for clue in rest])
        surprise = (seen - expected) / np.sqrt(expected + 1)
        if surprise[best := surprise.argmax()] < 3:
            break
        key.append(rest.pop(best))
        codes, excess = pd.factorize(_refined(codes, key[-1], rows))[0], excess * seen[best] / expected[best]
        if excess >= BEYOND_CHANCE and seen[best] < 25 * len(rows):
            return key, float(np.mean(np.bincount(codes)[codes] > 1))
    return [], 0.0


def _by_near_copies(clues: list[Clue], random: np.random.Generator) -> Iterator[Suspect | None]:
    """Copies may differ in a date or a batch, so where there are enough fine measurements, those alone are compared."""
    undated, rows = [clue for clue in clues if clue.kind != "date"], np.arange(len(clues[0].codes))
    fine = [clue for clue in undated if clue.kind in ("number", "text") and len(clue.sizes) > min(50, len(rows) / 10)]
    compared = fine if sum(clue.points.shape[1] for clue in fine) >= 4 else undated
    points = points_of(compared, rows)
    if not points.shape[1]:
        return
    neighbours = find_neighbours(points, random)
    if compared is not fine or any(clue.kind == "text" for clue in fine):
        yield _by_clumps(neighbours, COARSE_GAP, random)
        return
    # Columns in which some nearest neighbours are far closer than in the others may be all that was copied.
    closeness = np.quantile(np.abs(points[:KEY_ROWS] - points[neighbours.nearest[:KEY_ROWS]]), 0.2, axis=0)
    if (steady := (closeness > 0) & (closeness < closeness.max() / 3)).sum() >= 3:
        yield _by_clumps(find_neighbours(points[:, steady], random), COARSE_GAP, random)
    yield _by_clumps(neighbours, LEAST_GAP, random)
    # Entities that overlap make no clumps, but the nearest row still tells the label as no other does.
    codes = _repeated(connected(rows, neighbours.nearest, len(rows)))
    pairs = Pairs(rows, neighbours.nearest, neighbours.further).thinned()
    claim = "Many rows have a close relative that shares their label"
    yield Suspect(claim, (), codes, pairs, RELATIVES_AGREEMENT, COARSE_GAP, last_resort=True)


def _by_clumps(neighbours: Neighbours, least_gap: float, random: np.random.Generator) -> Suspect | None:
    codes = _repeated(neighbours.clump)
    ranking = Ranking.of(codes, random)
    if len(np.unique(ranking.starts)) < FEWEST_ENTITIES:
        return None
    places = np.flatnonzero(np.arange(1, len(ranking.order) + 1) < ranking.ends)
    rows = ranking.order[places]
    pairs = Pairs(rows, ranking.order[places + 1], neighbours.outsider[rows]).thinned()
    return Suspect("Many rows are near-copies of others", (), codes, pairs, LEAST_AGREEMENT, least_gap)
