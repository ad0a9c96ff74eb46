"""Is the first reason the planted cause, and what do reasons cost?

`planted` simulates problems in which each row's class has a known cause. `speed` times 1,000 rows' reasons for a small
and a large champion of each table. `share` is the part of a default run's CPU time that explaining takes.
"""

import time
from unittest.mock import patch

import numpy as np
import pandas as pd
from harness import empty_folder, show, table_arguments, tables

import evenhand
from evenhand.champion import crowning
from evenhand.report.sections import reasons

TRAINING_ROWS, EXPLAINED_ROWS, TIMED_ROWS = 1500, 150, 1000
CHEAP = {"remedies": ["none"], "split": {"folds": 2}, "jobs": 1, "cache_gb": 0}
LEARNERS = {"softmax": ["softmax"], "forest": ["random_forest"], "blend": ["softmax", "knn", "xgboost"]}
SIZES = {"small": ["tree"], "large": ["softmax", "knn", "random_forest", "xgboost"]}
FILLER = np.array([first + second for first in ("ba", "de", "ki", "lo", "mu", "sa") for second in "bdgklmnprt"])


def columns(random, rows, numbers=10, alike=0.0):
    shared = alike**0.5 * random.normal(size=(rows, 1))
    table = pd.DataFrame(shared + (1 - alike) ** 0.5 * random.normal(size=(rows, numbers))).add_prefix("x").round(3)
    return table.assign(plan=random.choice(list("abcdef"), rows), shop=random.choice(list("pqr"), rows))


def threshold(random, rows, **shape):
    table = columns(random, rows, **shape)
    return table, np.where(table.x3 > 1.4, "rare", "usual"), np.full(rows, "x3")


def a_cause_for_each_class(random, rows):
    table = columns(random, rows).assign(income=random.lognormal(10, 0.6, rows).round())
    table["x5"] = table.x5.mask(random.random(rows) < 0.06)
    causes = pd.DataFrame({"income": table.income > 55_000, "plan": table.plan == "c", "x5": table.x5.isna()})
    cause = causes.idxmax(axis=1)
    return table, cause.where(causes.any(axis=1), "usual"), cause.where(causes.sum(axis=1) == 1)


def either_of_three(random, rows):
    table = columns(random, rows)
    causes = table[["x1", "x4", "x7"]] > 1.6
    return table, np.where(causes.any(axis=1), "rare", "usual"), causes.idxmax(axis=1).where(causes.sum(axis=1) == 1)


def a_word(random, rows):
    rare = random.random(rows) < 0.12
    texts = [" ".join(random.permutation([*random.choice(FILLER, 12), *["refund"] * int(own)])) for own in rare]
    cause = np.where(rare, "note has “refund”", "note")
    return columns(random, rows, 4).assign(note=texts), np.where(rare, "rare", "usual"), cause


PROBLEMS = {
    "one threshold": threshold,
    "columns correlated at 0.7": lambda random, rows: threshold(random, rows, alike=0.7),
    "150 columns": lambda random, rows: threshold(random, rows, numbers=148),
    "a cause for each class": a_cause_for_each_class,
    "either of three causes": either_of_three,
    "a word": a_word,
}


def planted(problem, models):
    """Two labels in 100 are wrong in training. Only rows with a single cause are counted."""
    random = np.random.default_rng(0)
    table, labels, _ = problem(random, TRAINING_ROWS)
    labels = np.where(random.random(len(table)) < 0.02, random.permutation(labels), labels)
    champion = evenhand.compare(table, labels, models=models, refits=1, **CHEAP).champion
    table, labels, causes = problem(random, 20 * EXPLAINED_ROWS)
    facts = pd.DataFrame({"label": labels, "cause": causes}).dropna()
    facts = facts.groupby("label").head(EXPLAINED_ROWS // facts.label.nunique())
    told = champion.reasons(table.loc[facts.index], 1)
    found = [
        f"{reason} ".replace(",", " ").startswith(f"{cause} ")
        for reason, cause in zip(told.reason_1, facts.cause, strict=True)
    ]
    return {
        "all rows": np.mean(found),
        "rightly classed": np.mean(found, where=np.array(told.prediction == facts.label)),
    }


def speed(path, models):
    table = pd.read_csv(path)
    result = evenhand.compare(table, models=models, **CHEAP)
    rows, started = table.sample(TIMED_ROWS, replace=len(table) < TIMED_ROWS, random_state=0), time.process_time()
    result.champion.reasons(rows, 3)
    members = len(result.champion.predictor_.champion.members)
    return {"columns": table.shape[1] - 1, "fits": members, "CPU seconds": time.process_time() - started}


def share(path):
    spent = {}

    def timed(module, name):
        work = getattr(module, name)

        def call(*arguments, **keywords):
            started, result = time.process_time(), work(*arguments, **keywords)
            spent[name] = time.process_time() - started
            return result

        return patch.object(module, name, call)

    started = time.process_time()
    with timed(crowning, "permutation_importance"), timed(crowning, "make_profile"), timed(reasons, "summarise"):
        result = evenhand.compare(pd.read_csv(path), jobs=1, cache_gb=0)
        with empty_folder() as folder:
            result.save(folder / "out")
    whole = time.process_time() - started
    return spent | {"run": whole, "share": sum(spent.values()) / whole}


if __name__ == "__main__":
    parser = table_arguments(__doc__)
    parser.add_argument("--part", choices=["planted", "speed", "share"], help="only this part")
    arguments = parser.parse_args()
    if arguments.part in (None, "planted"):
        cases = [(problem, learner) for problem in PROBLEMS for learner in LEARNERS]
        show(pd.DataFrame({case: planted(PROBLEMS[case[0]], LEARNERS[case[1]]) for case in cases}).T)
    if arguments.part in (None, "speed"):
        for name, path in tables(arguments).items():
            show(pd.DataFrame({(name, size): speed(path, models) for size, models in SIZES.items()}).T)
    if arguments.part in (None, "share"):
        show(pd.DataFrame({name: share(path) for name, path in tables(arguments).items()}).T)
