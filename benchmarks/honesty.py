"""Is `expected` honest? Simulated problems, where the saved champion's true score can be measured on fresh rows.

Also: probabilities after undersampling, and, with --credit, decisions under unequal costs.
"""

import argparse
import contextlib
import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
from harness import empty_folder, show
from joblib import Parallel, delayed
from outer_split import outer_split
from sklearn.datasets import make_classification
from sklearn.metrics import f1_score

from evenhand.project.configuration.request import read_arguments, resolve
from evenhand.project.paths import Paths
from evenhand.project.location import Project
from evenhand.champion.store import load_champion
from evenhand.project.stages.runner import run_stage

GRID = ["models=[softmax,knn,tree,random_forest]", "remedies=[none,class_weight,undersample,threshold]"]
FRESH_ROWS = 30_000
NOISE_EVERY = 4


def study(train: pd.DataFrame, fresh: pd.DataFrame, overrides: list[str]) -> tuple[dict, pd.DataFrame, np.ndarray]:
    """The run's scores; then the saved champion's probabilities and decisions for the fresh rows."""
    with empty_folder() as folder, contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        train.to_csv(folder / "train.csv", index=False)
        arguments = read_arguments([f"data.path={folder / 'train.csv'}", "jobs=1", *overrides])
        request, paths = resolve(Project.around(folder), arguments, "benchmark"), Paths(folder, folder)
        for stage in ("prepare", "split", "resample", "train", "evaluate", "champion"):
            run_stage(stage, request.settings.of_stage(stage), paths, request.execution)
        scores = json.loads((paths.reports / "metrics.json").read_text(encoding="utf-8"))["champion"]
        scores["winner"] = pd.read_csv(paths.reports / "leaderboard.csv").f1_macro.max()
        champion, schema = load_champion(paths.champion)
    probabilities = champion.probabilities(schema.conform(fresh))
    decisions = np.array(champion.classes)[champion.decide(probabilities)]
    return scores, pd.DataFrame(probabilities, columns=champion.classes), decisions


def simulate(rows: int, shares: np.ndarray, separation: float, seed: int, noise: bool = False) -> list[pd.DataFrame]:
    features, labels = make_classification(
        rows + FRESH_ROWS, 10, n_informative=5, n_classes=len(shares), weights=list(shares), class_sep=separation,
        flip_y=0, random_state=seed,
    )  # fmt: skip
    labels = np.random.default_rng(seed).permutation(labels) if noise else labels
    table = pd.DataFrame(features).add_prefix("x").assign(label=[f"c{label}" for label in labels])
    return [table[:rows], table[rows:]]


def one_problem(seed: int, noise: bool) -> dict:
    random = np.random.default_rng(seed)
    rows, classes = int(random.choice([200, 400, 800, 1600])), int(random.integers(2, 6))
    shares = np.geomspace(1, 1 / random.uniform(3, 20), classes)
    train, fresh = simulate(rows, shares / shares.sum(), random.uniform(0.5, 2), seed, noise)
    scores, _, decisions = study(train, fresh, [*GRID, f"seed={seed}"])
    truth, expected = f1_score(fresh.label, decisions, average="macro"), scores["expected"]
    return {
        "problem": "noise" if noise else "signal",
        "rows": rows,
        "optimism": expected["f1_macro"] - truth,
        "uncorrected_champion": scores["cv"]["f1_macro"] - truth,
        "uncorrected_top_cell": scores["winner"] - truth,
        "covered": expected["f1_macro_low"] <= truth <= expected["f1_macro_high"],
        "test_covered": scores["test"]["f1_macro_low"] <= truth <= scores["test"]["f1_macro_high"],
        "beats_chance": expected["chance_p_value"] <= 0.05,
    }


def share_after_undersampling(model: str, seed: int) -> dict:
    train, fresh = simulate(20_000, np.array([0.98, 0.02]), 1.0, seed)
    _, probabilities, _ = study(train, fresh, [f"models={model}", "remedies=undersample", f"seed={seed}"])
    return {"model": model, "mean_over_share": probabilities.c1.mean() / (fresh.label == "c1").mean()}


def credit_costs(table: Path, seed: int) -> dict:
    train, test = outer_split(table, seed)
    overrides = ["preset=quick", "metric=cost", "costs=[{truth: bad, predicted: good, cost: 5}]", f"seed={seed}"]
    _, probabilities, decisions = study(train, test, overrides)
    truth = test.iloc[:, -1].to_numpy()
    choices = {"rule": decisions, "argmax": probabilities.idxmax(axis=1).to_numpy()}
    return {name: np.mean((made != truth) * np.where(truth == "bad", 5, 1)) for name, made in choices.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--problems", type=int, default=200)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--credit", type=Path, help="the German credit table, with labels good and bad")
    arguments, parallel = parser.parse_args(), Parallel(n_jobs=-1)
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.problems)
    problems = pd.DataFrame(parallel(delayed(one_problem)(seed, seed % NOISE_EVERY == 0) for seed in seeds))
    show(pd.concat([problems, problems.assign(problem="all")]).drop(columns="rows").groupby("problem").mean())
    show(problems.drop(columns="problem").groupby("rows").mean())
    cases = [(model, seed) for model in ("softmax", "random_forest", "xgboost") for seed in seeds[:10]]
    shares = pd.DataFrame(parallel(delayed(share_after_undersampling)(*case) for case in cases))
    show(shares.groupby("model").mean_over_share.agg(["mean", "min", "max"]))
    if arguments.credit:
        print("Mean cost a test row:")
        show(pd.DataFrame(parallel(delayed(credit_costs)(arguments.credit, seed) for seed in range(10))).mean())


if __name__ == "__main__":
    main()
