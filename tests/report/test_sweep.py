import numpy as np
import pandas as pd
import pytest
from scipy import stats

from evenhand.files import write_csv, write_json
from evenhand.report.sweep import write_summary
from evenhand.report.sweep.statistics import RankTest, pair_tests, rank_test, signed_rank, tables_needed
from evenhand.settings import SweepJob


@pytest.fixture
def job(tmp_path):
    """Writes the files of a finished job. Its test score is the reverse of its expected one, to show if it is used."""

    def write(varied, expected, cells=None, metric="f1_macro"):
        folder = tmp_path / str(len(list(tmp_path.iterdir())))
        ends = {"": expected, "_low": expected - 0.02, "_high": expected + 0.02}
        scores = {name + end: value for name in ("f1_macro", "f1_weighted", metric) for end, value in ends.items()}
        champion = {
            "name": "tree+none",
            "expected": scores,
            "test": {name: 1 - value for name, value in scores.items()},
        }
        write_json(folder / "reports" / "metrics.json", {"champion": champion})
        write_json(folder / "reports" / "run.json", {"metric": metric})
        plain = {"status": "ok", "note": "", "family": "tree", "folds": 5, "tied_with_best": True}
        rows = [
            dict(zip(("model", "remedy"), name.split("+"), strict=True)) | plain | {"f1_macro": value, metric: value}
            for name, value in (cells or {"tree+none": expected}).items()
        ]
        write_csv(folder / "reports" / "leaderboard.csv", pd.DataFrame(rows))
        return SweepJob(folder=folder, varied=varied)

    return write


def test_friedman_and_nemenyi_by_hand():
    # Ranks 1, 2, 3 on each of six tables: chi-squared is 12*6/(3*4) * (1 + 4 + 9 - 12), on two degrees of freedom.
    test = rank_test(np.tile([0.9, 0.8, 0.7], (6, 1)))
    assert test.ranks.tolist() == [1, 2, 3]
    assert (test.statistic, test.p_value) == pytest.approx((12, np.exp(-6)))
    assert test.critical_difference == pytest.approx(2.343 * np.sqrt(3 * 4 / (6 * 6)), abs=1e-3)  # Demšar's table 5
    assert test.groups() == [(1, 2), (2, 3)]


def test_bars_are_the_longest_runs_and_one_bar_joins_all_if_the_test_finds_nothing():
    ranks = np.array([1.0, 1.5, 2.0, 2.6, 5.0])
    assert RankTest(ranks, "Friedman", 9, 0.01, 1.2).groups() == [(1, 2), (1.5, 2.6)]
    assert RankTest(ranks, "Friedman", 2, 0.30, 1.2).groups() == [(1, 5)]
    assert rank_test(np.ones((4, 3))).p_value == 1
    assert rank_test(np.arange(12.0).reshape(6, 2) ** 2).p_value == pytest.approx(2 / 2**6)


@pytest.mark.parametrize("seed", range(10))
def test_wilcoxon_is_scipys_with_ties_and_zeros_too(seed):
    first, second = np.random.default_rng(seed).integers(0, 6, (2, 7)).astype(float)
    assert signed_rank(first, second) == pytest.approx(tuple(stats.wilcoxon(first, second)))
    first, second = np.random.default_rng(seed).random((2, 25))
    assert signed_rank(first, second) == pytest.approx(tuple(stats.wilcoxon(first, second)))


def test_holm_by_hand():
    # `a` beats both on all eight tables: p = 2/256 each, times three and, to stay in order, three again.
    gaps = np.arange(1.0, 9)
    tests = pair_tests({"a": gaps + 10, "b": 0 * gaps, "c": gaps * [1, 1, -1, -1, -1, -1, -1, -1]})
    assert [test.p_holm for test in tests] == pytest.approx([6 / 256, 6 / 256, 10 / 256])
    assert (tests[2].wins, tests[2].ties, tests[2].losses) == (6, 0, 2)
    assert (tables_needed(3), tables_needed(10)) == (7, 9)  # 3 * 2/128 and 10 * 2/512 are the first under 0.05


def test_each_metric_of_a_sweep_gets_its_own_ranks(job, tmp_path):
    cells = {"knn+none": 0.2, "knn+smote": 0.3, "tree+none": 0.4, "tree+smote": 0.5}
    jobs = [
        job({"data.path": f"{at}.csv", "metric": metric}, 0.5, cells | lacking, metric)
        for at in range(8)
        for metric, lacking in (("g_mean", {}), ("brier", {"svm+none": None}))
    ]
    lines = write_summary(jobs, tmp_path / "reports")
    ranks = pd.read_csv(tmp_path / "reports" / "ranks.csv").query("average_rank == 1")
    leaders = ranks.set_index(["compared", "metric"])["method"]
    assert (leaders["cells", "g_mean"], leaders["cells", "brier"]) == ("tree + smote", "knn + none")
    assert (leaders["remedies", "g_mean"], leaders["remedies", "brier"]) == ("smote", "none")
    pairs = pd.read_csv(tmp_path / "reports" / "pairs.csv").query("compared == 'cells'")
    assert (pairs["wins"] == 8).all() and pairs["p_holm"].tolist() == pytest.approx([6 * 2 / 256] * 12)
    assert lines[0].startswith("By G-mean: Of 4 cells") and "Wilcoxon-Holm separates tree + smote from" in lines[0]
    assert (tmp_path / "reports" / "figures" / "critical_difference_remedies_brier.svg").is_file()


def test_several_tables_give_the_ranks_and_test_of_scipy(job, tmp_path, visit):
    scores = np.random.default_rng(1).uniform(0.5, 0.9, (2, 6, 4)).round(1)  # seeds, tables, models; with ties
    names = ["<i>50%_a&b.csv", *(f"data/t{at}.csv.gz" for at in range(5))]
    jobs = [
        job({"data.path": name, "seed": str(seed)}, 0.8, {f"m{at}+none": value for at, value in enumerate(row)})
        for seed in range(2)
        for name, row in zip(names, scores[seed], strict=True)
    ]
    lines, means = write_summary(jobs, tmp_path / "reports"), scores.mean(axis=0).round(10)
    ranks = pd.read_csv(tmp_path / "reports" / "ranks.csv").sort_values("method")
    assert list(ranks["average_rank"]) == pytest.approx(stats.rankdata(-means, axis=1).mean(axis=0))
    statistic, p_value = stats.friedmanchisquare(*means.T)
    assert f"Friedman test: statistic {statistic:.2f}, p = {p_value:.3f}" in lines[0]
    latex = (tmp_path / "reports" / "ranks.tex").read_text(encoding="utf-8")
    assert r"Cells & \textless{}i\textgreater{}50\%\_a\&b & t0 & t1 & t2 & t3 & t4 & Average rank \\" in latex
    assert latex.count(r"\textbf") == (means == means.max(axis=1, keepdims=True)).sum()
    assert latex.count("{") == latex.count("}")
    assert (tmp_path / "reports" / "figures" / "critical_difference_cells.svg").is_file()
    page = visit(tmp_path / "reports" / "report.html")
    assert "<i>50%_a&b" in page.inner_text("#ranks thead")
    assert page.locator("figure svg.marks").count() == 2


def test_a_large_grid_is_ranked_by_model_and_by_remedy(job, tmp_path):
    cells = {
        f"m{model}+{remedy}": model / 10 + gain
        for model in range(5)
        for remedy, gain in (("none", 0), ("a", 0.02), ("b", 0.01))
    }
    del cells["m0+b"]
    lines = write_summary([job({"data.path": f"{at}.csv"}, 0.5, cells) for at in range(6)], tmp_path / "reports")
    assert lines[0].startswith("Of 5 models, m4 has the best average rank, 1.00. Over 6 data sets the models differ")
    assert lines[1].startswith("Of 3 remedies, a has the best average rank, 1.00.")


@pytest.mark.parametrize(("metric", "best", "first"), [("f1_macro", 6, "0.800"), ("cost", 2, "0.600")])
def test_a_parameter_over_seeds_with_a_failed_job(job, tmp_path, visit, metric, best, first):
    key, scores = "model.tree.max_depth", {(2, 0): 0.59, (2, 1): 0.61, (6, 0): 0.79, (6, 1): 0.81}
    jobs = [job({key: str(depth), "seed": str(seed)}, value, metric=metric) for (depth, seed), value in scores.items()]
    jobs.append(SweepJob(folder=tmp_path / "9", varied={key: "-1", "seed": "0"}, error="=No cell succeeded."))
    lines = write_summary(jobs, tmp_path / "reports")
    assert lines[0].startswith(f"The best result came from {key}={best}.")
    assert f"is {first} (the mean of 2 seeds)" in lines[0]
    assert lines[1].startswith(f"{key} mattered. ")
    assert "a gap of 0.200. That is more than one job's margin of error, ±0.020." in lines[1]
    assert "a standard deviation of 0.014" in lines[2]
    table = pd.read_csv(tmp_path / "reports" / "summary.csv")
    assert list(table[key]) == [best, best, 8 - best, 8 - best, -1]
    assert table["note"].iloc[-1] == "'=No cell succeeded."
    page = visit(tmp_path / "reports" / "report.html")
    assert "1 job failed" in page.inner_text("#conclusion")
    assert page.locator("figure svg.marks").count() == 3


def test_jobs_with_different_metrics_are_compared_by_macro_f1(job, tmp_path):
    jobs = [job({"metric": name}, value, metric=name) for name, value in (("cost", 0.7), ("mcc", 0.6))]
    assert "metric=cost. Its champion's expected macro F1 is 0.700" in write_summary(jobs, tmp_path / "reports")[0]


def test_a_sweep_of_one_job(job, tmp_path):
    write_summary([job({}, 0.5)], tmp_path / "reports")
    assert list(pd.read_csv(tmp_path / "reports" / "summary.csv")["expected_f1_macro"]) == [0.5]


def test_over_several_tables_a_setting_is_judged_by_ranks_and_not_by_one_large_gap(job, tmp_path):
    scores = {("a", "x"): 0.9, ("a", "y"): 0.3, ("b", "x"): 0.5, ("b", "y"): 0.6, ("c", "x"): 0.5, ("c", "y"): 0.6}
    jobs = [job({"data.path": table, "preset": preset}, value) for (table, preset), value in scores.items()]
    lines = write_summary(jobs, tmp_path / "reports")
    assert lines[0].startswith("Of 2 settings, preset=y has the best average rank, 1.33. But 3 data sets do not show")
    assert lines[1].startswith("preset moves the mean expected macro F1 by 0.133.")
