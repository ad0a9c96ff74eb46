"""Spend time where it can change the answer: everything on the rows that are affordable, then the best on all."""

from dataclasses import dataclass, replace

from evenhand.comparing.fits import Fits, capped
from evenhand.comparing.grid import Cell, Pair, first_of_each, pairs_of
from evenhand.execution.estimates import Shape
from evenhand.settings import BASELINE, NO_REMEDY, ModelSpec

FEWEST_ROWS, FEWEST_ROWS_A_CLASS = 1000, 15  # on fewer, a comparison says little about the whole table
LARGE_ROWS = 10_000  # in a fold; from here on a model's `_large_` keys apply to its final
WHOLE_GRID, CUT_GRID, FINALS = 1.6, 0.6, 0.8  # in budgets. A grid that is over the first is cut to the second
MOST_FINALISTS, VARIED = 6, 3
FAR_BEHIND = 1.3  # times the leader's loss: more rows would not close such a gap
BOUNDED_FAMILIES = ("softmax", "reduction", "boosting", "net")  # their size does not grow with the rows


@dataclass(frozen=True)
class Planner:
    shape: Shape
    sizes: dict[str, int]  # by remedy: the rows in a fold's sample
    folds: int
    budget: float | None  # estimated seconds on one core

    @property
    def rows(self) -> int:
        """In a fold, as it is."""
        return self.sizes[NO_REMEDY]

    def seconds(self, specs: dict[str, ModelSpec], pairs: list[Pair], most_rows: int | None = None) -> float:
        return self.folds * sum(
            self.shape.seconds(capped(specs[model], most_rows), self.sizes[sample]) for model, sample in pairs
        )

    def without_the_hopeless(self, specs: dict[str, ModelSpec], cells: list[Cell], budgets: float) -> list[Cell]:
        """Some models need more than so many budgets on however few rows, as one-vs-one does with many classes."""
        if self.budget is None:
            return cells
        needs = {
            cell.model: self.seconds(specs, pairs_of([own for own in cells if own.model == cell.model]), self._fewest)
            for cell in cells
            if cell.family != BASELINE and cell.status == "ok"
        }
        bar = max(budgets * self.budget, min(needs.values(), default=0))
        note = "Left out, as it would take about {:,.0f} minutes of one core. Raise plan.seconds to include it."
        return [
            replace(cell, status="not_applicable", note=note.format(needs[cell.model] / 60))
            if cell.status == "ok" and needs.get(cell.model, 0) > bar
            else cell
            for cell in cells
        ]

    def affordable_rows(self, specs: dict[str, ModelSpec], pairs: list[Pair]) -> int | None:
        """The most training rows on which all the pairs fit in the budget, or None if they need no limit."""
        if not self.budget or self.seconds(specs, pairs) <= WHOLE_GRID * self.budget:
            return None  # the finals would cost what a limit saved
        most = rows = max(self.sizes[sample] for _, sample in pairs)
        while rows > self._fewest and self.seconds(specs, pairs, rows) > CUT_GRID * self.budget:
            rows = max(int(float(f"{0.9 * rows:.2g}")), self._fewest)
        return rows if rows < most else None

    def at_full_strength(self, spec: ModelSpec) -> ModelSpec:
        return ModelSpec.model_validate(spec.model_dump() | spec.large) if self.rows >= LARGE_ROWS else spec

    def affordable(self, specs: dict[str, ModelSpec], ranked: list[Pair], budgets: float = 1) -> list[Pair]:
        """The first of the pairs, and each later one that still fits in so many budgets."""
        kept: list[Pair] = []
        for pair in ranked:
            if not (kept and self.budget) or self.seconds(specs, [*kept, pair]) <= budgets * self.budget:
                kept.append(pair)
        return kept

    def for_the_champion(self, spec: ModelSpec, own_limit: int | None) -> ModelSpec:
        """It is fitted twice, not on every fold, so it can learn from rows that a race's final left out."""
        if spec.family not in BOUNDED_FAMILIES or spec.max_rows in (None, own_limit):
            return spec
        assert spec.max_rows
        rows = spec.max_rows * max(2 * (self.budget or 0) / self.shape.seconds(spec, spec.max_rows), 1)
        return capped(spec.model_copy(update={"max_rows": own_limit}), int(rows) if self.budget else None)

    @property
    def _fewest(self) -> int:
        return max(FEWEST_ROWS, FEWEST_ROWS_A_CLASS * self.shape.classes)


def run_finals(fits: Fits, cells: list[Cell], planner: Planner, unlimited: dict[str, ModelSpec]) -> list[Cell]:
    """New cells, such as `xgboost_full+none`: the leading models on all rows and at full strength."""
    strong = {model: planner.at_full_strength(spec) for model, spec in unlimited.items()}
    pairs = _with_the_real_rows([pair for pair in pairs_of(cells) if fits.specs[pair[0]].family != BASELINE], planner)
    could_gain = {pair for pair in pairs if _would_gain(fits, strong, pair, planner)}
    gaining = [pair for pair in _leading_pairs(fits, pairs, planner.shape) if pair in could_gain] if could_gain else []
    finals = []
    for pair in planner.affordable(strong, gaining[:MOST_FINALISTS], FINALS):
        name = f"{pair[0]}_full"
        while name in fits.specs:
            name += "_"
        note = f"{pair[0]} was among the leaders, so it is also trained at full strength."
        leaders = [cell for cell in cells if cell.pair == pair and cell.status == "ok"]
        finals += [fits.variant(cell, name, strong[pair[0]], note=note, is_final=True) for cell in leaders]
    fits.fit(pairs_of(finals), planner.folds, "Training the leaders in full")
    return [fits.conclude(cell) for cell in finals]


def _with_the_real_rows(pairs: list[Pair], planner: Planner) -> list[Pair]:
    """If any. Under a limit undersampling loses no rows and SMOTE takes no longer, but in a final they would."""
    return [pair for pair in pairs if planner.sizes[pair[1]] == planner.rows] or pairs


def _leading_pairs(fits: Fits, pairs: list[Pair], shape: Shape) -> list[Pair]:
    """Each model with its best remedy. First the best of a few families, as a blend gains most from variety; then
    the models that have more strength to show.
    """
    losses = {pair: fits.losses(pair).mean() for pair in pairs}
    ranked = sorted(pairs, key=losses.__getitem__)
    close = [pair for pair in ranked if losses[pair] <= FAR_BEHIND * losses[ranked[0]]]
    # A limit hides the worth of those that read words and codes, as the others' summaries of them come from all rows.
    readers = [pair for pair in ranked if shape.sparse_columns and fits.specs[pair[0]].family == "softmax"]
    of_families = first_of_each(close, lambda pair: fits.specs[pair[0]].family.replace("reduction", "softmax"))
    growing = [pair for pair in close if fits.specs[pair[0]].large]
    return first_of_each(close[:1] + readers[:1] + of_families[:VARIED] + growing + close, lambda pair: pair[0])


def _would_gain(fits: Fits, strong: dict[str, ModelSpec], pair: Pair, planner: Planner) -> bool:
    model, sample = pair
    before, after = (capped(specs[model], planner.sizes[sample]) for specs in (fits.specs, strong))
    return before != after
