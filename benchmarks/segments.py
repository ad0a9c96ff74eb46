"""How often equal segments are called different, and a worse one is found: python benchmarks/segments.py

The tables are simulated, so the truth is known. So are the predictions, unless a model learns from the segments.
"""

import argparse
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import ndtr, softmax
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict
from xgboost import XGBClassifier

from evenhand.scoring.gaps import Gap, find_gaps
from evenhand.scoring.predictions import Predictions


@dataclass(frozen=True)
class World:
    rows: int = 2000
    shares: tuple[float, ...] = (0.85, 0.1, 0.05)  # of the classes
    sizes: tuple[float, ...] = (1, 1)  # of the values, relative to each other
    columns: int = 1
    group: float = 1  # rows, on average; sizes vary
    likeness: float = 0.7  # the part of the variance that a group's rows share
    by_group: bool = True  # a group's rows share their value
    repeats: int = 1
    overconfidence: float = 1
    real_shares: tuple[float, ...] | None = None
    own_mix: bool = False  # the last value has three times the odds of each rare class
    strength: float = 2  # of the signal
    learner: Any = None  # is cross-validated with the values among its features
    harder: float = 1  # the last value keeps this part of the signal


MANY = tuple(1 / np.arange(1, 101))
LINEAR, BOOSTED = LogisticRegression(), XGBClassifier(n_estimators=30, max_depth=3, n_jobs=1)
TWO = (0.75, 0.25)
EQUAL = {
    "two equal values": World(),
    "unequal sizes": World(sizes=(80, 15, 4, 1)),
    "200 rows": World(rows=200, sizes=(5, 3, 2)),
    "a class of 1%": World(shares=(0.99, 0.01), sizes=(5, 3, 1, 1)),
    "ten classes": World(shares=tuple(0.6 ** np.arange(10)), sizes=(5, 3, 1, 1)),
    "100 values": World(rows=5000, sizes=MANY),
    "three columns": World(sizes=(5, 3, 2), columns=3),
    "groups of 10": World(sizes=(5, 3, 1, 1), group=10),
    "groups of 10, values mixed in each": World(sizes=(5, 3, 1, 1), group=10, by_group=False),
    "groups of 10, 100 values": World(rows=5000, sizes=MANY, group=10),
    "12 groups": World(group=170, likeness=0.3),
    "three repeats": World(rows=1000, sizes=(5, 3, 2), repeats=3),
    "an overconfident model": World(sizes=(80, 15, 4, 1), overconfidence=3),
    "an enriched table": World(shares=(0.6, 0.4), real_shares=(0.98, 0.02), sizes=(5, 3, 2)),
    "a linear model learns from them": World(sizes=(5, 3, 2), learner=LINEAR),
    "the same, with a weak signal": World(shares=TWO, sizes=(5, 3, 2), strength=0.4, learner=LINEAR),
    "the same, in groups of 10": World(shares=TWO, sizes=(5, 3, 2), strength=1, group=10, learner=LINEAR),
    "boosted trees learn from them": World(shares=TWO, sizes=(5, 3, 1, 1), strength=1, learner=BOOSTED),
    "another mix of classes (accuracy and recall only)": World(sizes=(5, 3, 2), own_mix=True),
}
UNEQUAL = {
    "a fifth of the rows with half the signal": World(sizes=(5, 3, 2), harder=0.5),
    "the same, with a linear model that learns from them": World(sizes=(5, 3, 2), harder=0.5, learner=LINEAR),
    "a twentieth with none": World(sizes=(10, 9, 1), harder=0),
    "a fifth with none, in groups of 10": World(sizes=(5, 3, 2), group=10, harder=0),
}


def simulate(world: World, seed: int) -> tuple[Predictions, list[np.ndarray]]:
    random, rows, count = np.random.default_rng(seed), world.rows, round(world.rows / world.group)
    alone = world.group == 1
    groups = np.arange(rows) if alone else random.choice(count, rows, p=random.dirichlet(np.full(count, 2.0)))

    def noise(*shape: int) -> np.ndarray:
        shared, own = random.normal(size=(count, *shape))[groups], random.normal(size=(rows, *shape))
        return np.sqrt(world.likeness) * shared + np.sqrt(1 - world.likeness) * own

    drawn = random.choice(len(world.sizes), (world.columns, rows), p=np.divide(world.sizes, sum(world.sizes)))
    columns = [own[groups] if world.by_group else own for own in drawn]
    last, shares = columns[0] == len(world.sizes) - 1, np.divide(world.shares, sum(world.shares))
    odds = shares * np.where(last[:, None] & world.own_mix & (np.arange(len(shares)) > 0), 3, 1)
    truth = (ndtr(noise())[:, None] > (odds / odds.sum(axis=1, keepdims=True)).cumsum(axis=1)[:, :-1]).sum(axis=1)
    signal = world.strength * np.eye(len(shares))[truth] * np.where(last, world.harder, 1)[:, None] + noise(len(shares))
    again = np.tile(np.arange(rows), world.repeats)
    real = shares if world.real_shares is None else np.array(world.real_shares)
    logits = world.strength * signal[again] + np.log(real) + random.normal(0, 0.1, (len(again), len(shares)))
    probabilities = softmax(world.overconfidence * logits, axis=1)
    if world.learner:
        features = np.hstack([signal, np.eye(len(world.sizes))[columns[0]]])
        probabilities = cross_val_predict(
            world.learner, features, truth, groups=groups, cv=GroupKFold(3), method="predict_proba"
        )
    weights = None if world.real_shares is None else (real / shares)[truth[again]]
    facts = again, truth[again], groups[again], probabilities, (probabilities / np.sqrt(real)).argmax(axis=1)
    return Predictions(*facts, repeats=world.repeats, weights=weights), [own[again] for own in columns]


def gaps_in(world: World, seed: int) -> list[Gap]:
    predictions, columns = simulate(world, seed)
    labels = [1] if len(world.shares) == 2 else range(len(world.shares))
    gaps = [gap for own in find_gaps(predictions, columns, labels, [0] if world.learner else []) for gap in own]
    # With another mix of classes, the flag rate and the calibration really do differ.
    return [gap for gap in gaps if not world.own_mix or gap.measure in ("accuracy", "recall")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=300)
    seeds = range(parser.parse_args().runs)
    print("| Equal segments | Runs that name a gap |\n|---|--:|")
    for name, world in EQUAL.items():
        print(f"| {name} | {np.mean([bool(gaps_in(world, seed)) for seed in seeds]):.1%} |", flush=True)
    print("\n| One worse segment | Runs that name it | Runs that name another |\n|---|--:|--:|")
    for name, world in UNEQUAL.items():
        named, last = [{gap.value for gap in gaps_in(world, seed)} for seed in seeds], {len(world.sizes) - 1}
        found, others = np.mean([[last <= own, bool(own - last)] for own in named], axis=0)
        print(f"| {name} | {found:.1%} | {others:.1%} |", flush=True)


if __name__ == "__main__":
    main()
