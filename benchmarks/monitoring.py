"""How often does `evenhand check` raise an alarm on unchanged data, and how often does it find a real change?

Champions are trained on simulated tables, and on a random part of each real one. Each then checks fresh files.
"""

import numpy as np
import pandas as pd
from harness import show, table_arguments, tables

import evenhand
from evenhand.monitoring.checkup import check_up
from evenhand.monitoring.new_table import read_new_table
from evenhand.table.intake import NewRows

GRID = {"models": ["softmax", "tree"], "remedies": ["none", "class_weight"], "jobs": 1, "cache_gb": 0}
FILE_ROWS = (30, 300, 5000)
WORDS = np.array([first + second for first in ("ba", "de", "ki", "lo", "mu", "sa") for second in "bdgklmnprt"])


def customers(random, rows, visits=1, month=0, shares=(0.8, 0.15, 0.05)):
    """Every kind of column. A customer has `visits` rows on average, which share the label and much else."""
    sizes = random.geometric(1 / visits, rows)
    who = np.repeat(np.arange(rows), sizes)[:rows]
    label = random.choice(len(shares), rows, p=shares)
    centres = np.random.default_rng(0).normal(size=(len(shares), 3))
    own = (centres[label] + 0.8 * random.normal(size=(rows, 3)))[who] + 0.4 * random.normal(size=(rows, 3))
    return pd.DataFrame(own.round(3), columns=["a", "b", "c"]).assign(
        income=np.where(random.random(rows) < 0.05, np.nan, random.lognormal(10, 0.7, rows).round())[who],
        calls=random.poisson(1 + label[who] % 3),
        plan=random.choice(["basic", "plus", "max"], rows, p=[0.7, 0.25, 0.05])[who],
        town=[f"town {number}" for number in (random.zipf(1.4, rows) % 2000)[who]],
        day=pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 30, rows) + 30 * month, "D"),
        customer=[f"c{number}" for number in who + random.integers(10**9)],
        label=[f"class {number}" for number in label[who]],
    )


def with_text(random, rows, **shape):
    often = 1 / np.arange(1, len(WORDS) + 1)
    notes = [
        " ".join(own[: 5 + at % 6]) for at, own in enumerate(random.choice(WORDS, (rows, 10), p=often / often.sum()))
    ]
    return customers(random, rows, **shape).assign(note=notes)


# Each world: how its rows are made, the training rows, settings of `data`, and a column that later files lack.
GROUPED, UNGROUPED = {"group": "customer"}, {"drop": ["customer"]}
WORLDS = {
    "100 training rows": (customers, {}, 100, UNGROUPED, []),
    "500, with text": (with_text, {}, 500, UNGROUPED, []),
    "5,000": (customers, {}, 5000, UNGROUPED, []),
    "20 classes": (customers, {"shares": np.arange(1, 21) / 210}, 2000, UNGROUPED, []),
    "groups of 8": (customers, {"visits": 8}, 2000, GROUPED, []),
    "groups of 8, unnamed in the file": (customers, {"visits": 8}, 2000, GROUPED, ["customer"]),
}
CHANGES = {
    "a: up half a deviation": lambda random, rows: rows.assign(a=rows.a + rows.a.std() / 2),
    "b: twice the spread": lambda random, rows: rows.assign(b=2 * rows.b - rows.b.mean()),
    "income: in thousands": lambda random, rows: rows.assign(income=rows.income / 1000),
    "income: a fifth more blank": lambda random, rows: rows.assign(
        income=rows.income.mask(random.random(len(rows)) < 0.2)
    ),
    "plan: a tenth new": lambda random, rows: rows.assign(plan=rows.plan.mask(random.random(len(rows)) < 0.1, "trial")),
    "labels: shuffled": lambda random, rows: rows.assign(label=random.permutation(rows.label)),
    "labels: two rare classes swapped": lambda random, rows: rows.replace(
        {"label": {"class 1": "class 2", "class 2": "class 1"}}
    ),
}


def checked(predictor, rows):
    return check_up(read_new_table(predictor, NewRows.of(rows)))


def outcome(checkup):
    return {"alarm": checkup.alarm, "a column": bool(checkup.drifted), "the scores": checkup.holds is False}


def simulated(world, seed, files):
    (make, shape, rows, data, lacking), random = WORLDS[world], np.random.default_rng(seed)
    table = pd.concat([make(random, rows // 10, month=month, **shape) for month in range(10)], ignore_index=True)
    predictor = evenhand.compare(table, "label", data=data, seed=seed, **GRID).champion.predictor_
    for size in FILE_ROWS:
        for _ in range(files):
            later = make(random, size, month=random.integers(10, 20), **shape).drop(columns=lacking)
            yield {"data": world, "file": size, "change": "none"} | outcome(checked(predictor, later))
        for name, change in CHANGES.items() if world in ("5,000", "groups of 8") else ():
            checkup, column = checked(predictor, change(random, later)), name.split(":")[0]
            found = checkup.holds is False if column == "labels" else column in checkup.drifted
            yield {"data": world, "file": size, "change": name, "alarm": found}


def real(name, table, seed, files):
    table = table.sample(frac=1, random_state=seed)
    training, rest = table[: min(len(table) // 2, 3000)], table[min(len(table) // 2, 3000) :]
    predictor = evenhand.compare(training, data={"independent": True}, seed=seed, **GRID).champion.predictor_
    for size in FILE_ROWS:
        for start in range(0, len(rest), size)[:files]:
            yield {"data": name, "file": size, "change": "none"} | outcome(
                checked(predictor, rest[start : start + size])
            )


if __name__ == "__main__":
    parser = table_arguments(__doc__)
    parser.add_argument("--champions", type=int, default=20, help="for each simulated world; half as many for a table")
    parser.add_argument("--files", type=int, default=2, help="of each size, for each champion")
    arguments = parser.parse_args()
    seeds, files = range(arguments.champions), arguments.files
    runs = [simulated(world, seed, files) for world in WORLDS for seed in seeds]
    runs += [
        real(name, pd.read_csv(path), seed, files) for name, path in tables(arguments).items() for seed in seeds[::2]
    ]
    results = pd.DataFrame([row for run in runs for row in run])
    unchanged = results[results.change == "none"].astype({"a column": bool, "the scores": bool})
    for by in ("data", "file"):
        parts = unchanged.groupby(by, sort=False)
        show(parts[["alarm", "a column", "the scores"]].mean().assign(checks=parts.size()))
    show(results[results.change != "none"].pivot_table("alarm", "change", ["data", "file"], sort=False))
