from dataclasses import replace

import numpy as np
import pytest

from evenhand.comparing.grid import Cell
from evenhand.comparing.heldout import Basis
from evenhand.comparing.selection import Candidate, choose
from evenhand.scoring.objective import Objective
from evenhand.settings import Requirement

OBJECTIVE = Objective("f1_macro", 2.0, 2, None, [])


def contest(rows, noises, seed=0):
    """Cells that each see the truth through noise of their own."""
    random, truth = np.random.default_rng(seed), (np.arange(rows) % 4 == 0).astype(int)
    candidates = []
    for name, noise in noises.items():
        margin = 2 * truth - 1 + random.normal(0, noise, rows)
        cell = Cell(name, "none", "custom", "margin", [name], "none")
        candidates.append(Candidate(cell, np.column_stack([-margin, margin])))
    return candidates, Basis(np.arange(rows), truth, np.ones(rows))


@pytest.mark.parametrize("seed", range(5))
def test_a_few_lucky_rows_do_not_decide_the_weights_but_many_rows_do(seed):
    few = choose(*contest(24, {"a": 1, "b": 1, "c": 1}, seed), OBJECTIVE, blending=True)
    assert len(few.cells) == 3 and max(few.blend.weights) <= 0.55
    many = choose(*contest(4000, {"good": 0.3, "poor": 5}, seed), OBJECTIVE, blending=True)
    assert many.cells[0].model == "good" and many.blend.weights[0] >= 0.95


def test_trials_of_one_model_take_two_places_at_most():
    candidates, basis = contest(2000, {"other": 1} | {f"trial{number}": 1 for number in range(5)})
    candidates[1:] = [replace(entry, cell=replace(entry.cell, tuned_from="tree")) for entry in candidates[1:]]
    recipe = choose(candidates, basis, OBJECTIVE, blending=True)
    assert sorted(cell.tuned_from or cell.model for cell in recipe.cells) == ["other", "tree", "tree"]


def test_a_budget_that_falls_among_equal_scores_brings_in_a_cell_to_part_them():
    (steps, graded), basis = contest(4000, {"steps": 0.3, "graded": 5})
    candidates = [replace(steps, scores=np.sign(steps.scores)), graded]
    budget = replace(OBJECTIVE, requirements=[(1, Requirement(label="b", rate=0.1))])
    assert len(choose(candidates, basis, OBJECTIVE, blending=True).cells) == 1
    recipe = choose(candidates, basis, budget, blending=True)
    assert recipe.rule.decide(recipe.probabilities(candidates, basis.rows)).mean() == pytest.approx(0.1, abs=0.002)


def test_a_final_is_in_the_blend_though_its_remedy_ranks_it_last():
    candidates, basis = contest(2000, {f"poor{number}": 3 for number in range(20)} | {"full": 0.3})
    assert "full+none" not in choose(candidates, basis, OBJECTIVE, blending=True).name
    candidates[-1] = replace(candidates[-1], cell=replace(candidates[-1].cell, is_final=True))
    assert choose(candidates, basis, OBJECTIVE, blending=True).cells[0].model == "full"
