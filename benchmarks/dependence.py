"""The search for dependent rows: how often it is right on made-up tables, what it finds in real ones, and its cost.

Only the table is prepared, so no model of the comparison is fitted.
"""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from dependent_tables import GENERATORS
from harness import show, table_arguments, tables
from sklearn.datasets import make_classification
from threadpoolctl import threadpool_limits

from evenhand.settings import DataSettings
from evenhand.table.preparation import Frames, prepare

EXTRAS = ("nothing", "shop", "product", "date", "counter", "sorted by label", "sorted by shop", "grades", "text")


def search(table: pd.DataFrame | Path, **settings) -> tuple[list[str], float]:
    """What was found, and the CPU seconds of the whole preparation."""
    path, frames = (str(table), None) if isinstance(table, Path) else ("table", Frames(table))
    started = time.process_time()
    findings = prepare(DataSettings(path=path, **settings), frames).findings
    return [finding.message for finding in findings if finding.kind == "dependence"], time.process_time() - started


def independent(seed: int, rows: int | None = None) -> pd.DataFrame:
    """Independent rows, with one of the things that could be taken for dependence."""
    random, extra = np.random.default_rng(seed), EXTRAS[seed % len(EXTRAS)]
    rows, classes = rows or int(random.choice([200, 500, 1500, 5000])), int(random.integers(2, 6))
    shares, informative = np.geomspace(1, 1 / random.uniform(2, 20), classes), int(random.integers(4, 8))
    features, labels = make_classification(
        rows, informative + random.choice([0, 4, 20]), n_informative=informative, n_redundant=0, n_classes=classes,
        weights=list(shares / shares.sum()), class_sep=random.uniform(0.3, 3), random_state=seed,
    )  # fmt: skip
    table = pd.DataFrame(features.round(random.choice([1, 2, 6]))).add_prefix("x")
    labels = random.permutation(labels) if seed % 4 == 0 else labels
    if extra in ("shop", "product", "sorted by shop"):
        count = rows // random.choice([10, 25, 50])
        level = random.choice(count, rows, p=random.dirichlet(np.full(count, random.choice([1, 50]))))
        labels = np.where(random.random(rows) < random.uniform(0.2, 0.6), labels[:count][level], labels)
        table["shop_id"] = level if seed % 2 else [f"S{number}" for number in level]
        if extra == "product":
            table["price"] = random.lognormal(3, 1, count).round(2)[level]
    elif extra == "date":
        days = (
            np.sort(random.integers(1000, size=rows)) if seed % 2 else 200 * labels + random.integers(1000, size=rows)
        )
        table["day"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D")
    elif extra == "grades":
        table = (table / random.uniform(0.5, 2)).round()
    elif extra == "text":
        words = random.zipf(1.3, (rows, 9)) + labels[:, None] * (random.random((rows, 9)) < 0.3)
        table["remark"] = [" ".join(f"w{word}" for word in row) for row in words]
    table["label"] = [f"c{label}" for label in labels]
    if extra in ("counter", "sorted by label", "sorted by shop"):
        table = table.sort_values("shop_id" if "shop" in extra else "label", kind="stable", ignore_index=True)
    if extra == "counter":
        table.insert(0, "n", range(rows))
    return table


def made_up(seeds: range) -> Iterator[dict]:
    for seed in seeds:
        found, _ = search(independent(seed))
        yield {"rows are": "independent", "kind": EXTRAS[seed % len(EXTRAS)], "cautious": bool(found)}
    for name, generator in GENERATORS.items():
        for seed in seeds[: len(seeds) // 10]:
            found, _ = search(generator(seed, signal=seed % 2 == 0)[0])
            yield {"rows are": "dependent", "kind": name, "cautious": bool(found)}


def cost(table: pd.DataFrame | Path) -> tuple[list[str], float]:
    (found, whole), (_, rest) = search(table), search(table, independent=True)
    return found, whole - rest


def main() -> None:
    parser = table_arguments(__doc__)
    parser.add_argument(
        "--problems", type=int, default=450, help="independent tables; a tenth as many of each other kind"
    )
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--rows", type=int, nargs="*", default=[5_000, 50_000, 250_000, 1_000_000])
    arguments = parser.parse_args()
    search(GENERATORS["groups"](0, signal=False)[0])  # so that no import is timed
    for name, path in tables(arguments).items():
        found, seconds = cost(path)
        print(f"{name}: {seconds:.2f} s", *found, sep="\n    ", flush=True)
    if arguments.problems:
        outcomes = pd.DataFrame(made_up(range(arguments.first_seed, arguments.first_seed + arguments.problems)))
        show(outcomes.groupby(["rows are", "kind"]).cautious.agg(["sum", "count"]))
    for rows in arguments.rows:
        made = {"independent": independent(1, rows)} | {
            name: make(1, True, rows)[0] for name, make in GENERATORS.items()
        }
        print(
            f"CPU seconds at {rows:,} rows:",
            {name: round(cost(table)[1], 2) for name, table in made.items()},
            flush=True,
        )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
