"""Do Evenhand's claims hold? Made-up problems, where the saved champion can be tried on many fresh rows.

scores:    `expected` and `test` against the truth, for each kind of table in honest_tables.py
contrasts: how often equal procedures are called different, and how often a real gain is found
decisions: whether a budget, a review bar and a required recall or precision hold
levels:    the mean probability after undersampling, against the real share
With --credit, also the cost of decisions on the German credit table.
"""

import argparse
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import pandas as pd
from harness import show
from honest_tables import FRESH_ROWS, KINDS, Problem, clusters, independent
from imblearn.under_sampling import RandomUnderSampler
from joblib import Parallel, delayed
from outer_split import outer_split
from sklearn.metrics import f1_score

import evenhand

GRID = {"models": ["softmax", "knn", "tree"], "remedies": ["none", "class_weight", "undersample", "threshold"]}
RUNS_OF_A_POPULATION = 10


def compare(problem: Problem, seed: int, **settings):
    return evenhand.compare(problem.train, seed=seed, jobs=1, cache_gb=0, **GRID | settings | problem.settings)


def scores(seed: int, kind: str, models: list[str]) -> dict:
    problem = KINDS[kind](seed)
    result, labels = compare(problem, seed, models=models), problem.fresh.label
    answers, claimed = result.champion.answers(problem.fresh), result.metrics["champion"]
    truth, expected = f1_score(labels, answers.prediction, average="macro"), claimed["expected"]
    rarest = problem.train.label.max()
    return {
        "kind": kind,
        "optimism": expected["f1_macro"] - truth,
        "cv_optimism": claimed["cv"]["f1_macro"] - truth,
        "covered": expected["f1_macro_low"] <= truth <= expected["f1_macro_high"],
        "width": expected["f1_macro_high"] - expected["f1_macro_low"],
        "test_covered": claimed["test"]["f1_macro_low"] <= truth <= claimed["test"]["f1_macro_high"],
        "beats_chance": expected["chance_p_value"] <= 0.05,
        "mean_over_share": answers[f"p_{rarest}"].mean() / (labels == rarest).mean(),
    }


def equal_procedures(seed: int) -> dict:
    """One sampler under two seeds. Two cells tie exactly where the interval of their difference holds zero."""
    samplers = {name: RandomUnderSampler(random_state=2 * seed + at) for at, name in enumerate(("once", "again"))}
    model, problem = GRID["models"][seed % 3], independent(seed, sizes=(500, 2000, 5000))
    board = compare(problem, seed, models=[model], remedies=samplers, champion="single").leaderboard
    return {"model": model, "called_different": not board.tied_with_best.all()}


def effects(seed: int) -> pd.DataFrame:
    """Several tables are drawn from each population, so that the mean of their effects is the true one."""
    population, run = divmod(seed, RUNS_OF_A_POPULATION)
    rows = independent(population, sizes=(5000 * RUNS_OF_A_POPULATION,)).train[run::RUNS_OF_A_POPULATION]
    board = compare(Problem(rows, rows), seed, champion="single").leaderboard.dropna(subset="effect")
    return board.assign(population=population, found=board.effect_low * board.effect_high > 0)


def decisions(seed: int) -> dict:
    problem, random = independent(seed, sizes=(1000, 2500, 5000)), np.random.default_rng([seed, 1])
    labels, rarest = problem.fresh.label, problem.fresh.label.max()
    rate, accuracy = float(random.choice([0.05, 0.1, 0.2])), float(random.choice([0.85, 0.9, 0.95]))
    result = compare(problem, seed, require=[{"label": rarest, "rate": rate}], review={"accuracy": accuracy})
    answers = result.champion.answers(problem.fresh)
    miss, right = abs((answers.prediction == rarest).mean() / rate - 1), (answers.prediction == labels)[~answers.review]
    return {
        "rows": len(problem.train),
        "budget_kept": miss <= 0.2,
        "budget_missed_by": miss,
        "accuracy_reached": right.mean() >= accuracy if len(right) else np.nan,
        "handled": 1 - answers.review.mean(),
        "all_reviewed": answers.review.all(),
    }


def levels(seed: int, model: str) -> dict:
    table = clusters(20_000 + FRESH_ROWS, [0.98, 0.02], 1.0, seed)
    problem = Problem(table[:20_000], table[20_000:], {"models": [model], "remedies": ["undersample"]})
    positive = compare(problem, seed).champion.predict_proba(problem.fresh)[:, 1]
    return {"model": model, "mean_over_share": positive.mean() / (problem.fresh.label == "c1").mean()}


def credit_costs(seed: int, table: Path) -> dict:
    train, test = outer_split(table, seed)
    costs = [{"truth": "bad", "predicted": "good", "cost": 5}]
    champion = evenhand.compare(train, preset="quick", metric="cost", costs=costs, seed=seed, jobs=1).champion
    truth, likeliest = test.iloc[:, -1].to_numpy(), champion.classes_[champion.predict_proba(test).argmax(axis=1)]
    choices = {"rule": champion.predict(test), "likeliest": likeliest}
    return {name: np.mean((made != truth) * np.where(truth == "bad", 5, 1)) for name, made in choices.items()}


def show_means(runs: list[dict], by: str) -> None:
    groups = pd.DataFrame(runs).set_index(by).astype(float).groupby(by, sort=False)
    errors = {"optimism_error": groups.optimism.sem()} if "optimism" in runs[0] else {}
    show(groups.mean().assign(**errors, runs=groups.size()))


def show_power(boards: list[pd.DataFrame]) -> None:
    found = pd.concat(boards)
    found["true_effect"] = found.groupby(["population", "model", "remedy"]).effect.transform("mean").abs()
    bands = found.groupby(pd.cut(found.true_effect, [0, 0.01, 0.025, 0.035, 0.05, 1]), observed=True)
    show(bands.agg(mean_effect=("true_effect", "mean"), found=("found", "mean"), comparisons=("found", "size")))


def main() -> None:
    parts = ["scores", "contrasts", "decisions", "levels"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=list(KINDS), help="of tables, for `scores`")
    parser.add_argument("--models", nargs="+", default=GRID["models"], help="for `scores`")
    parser.add_argument("--problems", type=int, default=100, help="of each kind")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--credit", type=Path, help="the German credit table, with labels good and bad")
    arguments = parser.parse_args()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.problems)

    def each(work: Callable, *given, seeds: Iterable[int] = seeds) -> list:
        return Parallel(arguments.jobs)(delayed(work)(seed, *given) for seed in seeds)

    if "scores" in arguments.parts:
        show_means([run for kind in arguments.kinds for run in each(scores, kind, arguments.models)], "kind")
    if "contrasts" in arguments.parts:
        show_means(each(equal_procedures, seeds=range(3 * seeds.start, 3 * seeds.stop)), "model")
        show_power(each(effects))
    if "decisions" in arguments.parts:
        show_means(each(decisions), "rows")
    if "levels" in arguments.parts:
        models = ("softmax", "random_forest", "xgboost")
        show_means([run for model in models for run in each(levels, model, seeds=seeds[:10])], "model")
    if arguments.credit:
        print("Mean cost a test row:")
        show(pd.DataFrame(each(credit_costs, arguments.credit, seeds=range(10))).mean())


if __name__ == "__main__":
    main()
