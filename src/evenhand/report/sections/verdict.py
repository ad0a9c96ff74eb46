"""The answer: which model to use, why, and what to expect of it."""

import shlex
from dataclasses import dataclass
from pathlib import Path

from evenhand.comparing.grid import Cell
from evenhand.findings import counted
from evenhand.report.candidates import Candidate
from evenhand.report.results import Results
from evenhand.report.sections import segments
from evenhand.report.sections.doubts import best_constant, disagrees_with_test, doubts
from evenhand.report.sections.promises import requirements, review
from evenhand.report.wording import METRIC_NAMES, Point, in_words, interval, joined, percent, quoted, score
from evenhand.scoring.metrics import direction
from evenhand.settings import BASELINE, NO_REMEDY, Execution

NEAR_TIE = 0.03  # a wider gap ties only for lack of rows, which is no reason to recommend it
SIMPLEST_FIRST = (BASELINE, "softmax", "reduction", "tree", "neighbours", "kernel", "bagging", "boosting", "net")
MEANINGS = {"f1_macro": "Every class counts equally, however rare", "f1_weighted": "Large classes count for more"}
PYTHON_CALL = "result.champion.predict(new_rows)"


@dataclass(frozen=True)
class Score:
    name: str
    meaning: str
    value: float
    low: float
    high: float
    floor: float  # what needs no model
    rises: bool  # as the model gets better

    def __str__(self) -> str:
        order = "" if self.rises else "; lower is better"
        return f"{self.name} {score(self.value)} (95% interval {score(self.low)} to {score(self.high)}{order})"


@dataclass(frozen=True)
class Recommendation:
    """The page, its short form, the notebook and the terminal all say this."""

    table: str
    use: Point
    members: list[tuple[str, float]]  # with their weights in the blend
    scores: list[Score]
    points: list[Point]  # the weakest class, then whatever the user asked for
    asides: list[Point]
    doubts: list[Point]


def summarise(results: Results) -> Recommendation:
    asked_for = [*requirements(results), review(results), segments.finding(results)]
    return Recommendation(
        table=_table(results),
        use=Point(_use(results), _why(results)),
        members=[(in_words(cell.model, cell.remedy), weight) for cell, weight in results.verdict.members],
        scores=[_score(results, metric) for metric in dict.fromkeys((*MEANINGS, results.metric))],
        points=[point for point in (_weakest(results), *asked_for) if point],
        asides=[point for point in (_tested(results), _simpler(results)) if point],
        doubts=list(doubts(results)),
    )


def how_to_predict(execution: Execution | None, portable: bool = False) -> str:
    """From Python unless a command made the run. A `portable` command is given from the output folder."""
    if execution is None or execution.command.startswith("evenhand.compare"):
        return PYTHON_CALL
    folder = (Path() if portable else execution.out) / "models" / "champion"
    shown = folder.relative_to(Path.cwd()) if folder.is_relative_to(Path.cwd()) else folder
    return shlex.join(["evenhand", "predict", shown.as_posix(), "new.csv", "--out", "predictions.csv"])


def simplest_tie(results: Results) -> Candidate:
    """The plainest kind of model among the ties, then no remedy, then the better score."""
    best = results.finished[0].scores[results.metric]
    ties = [cell for cell in results.finished if cell.tied_with_best]
    return min((cell for cell in ties if abs(cell.scores[results.metric] - best) <= NEAR_TIE), key=_complexity)


def _complexity(cell: Candidate | Cell) -> tuple[int, bool]:
    return (*SIMPLEST_FIRST, cell.family).index(cell.family), cell.remedy != NO_REMEDY


def _table(results: Results) -> str:
    data, shares, (largest, smallest) = results.data, results.shares, (results.by_size[0], results.by_size[-1])
    columns = sum(kind != "dropped" for kind in data["columns"].values())
    shape = f"{counted(data['rows'], 'row')}, {counted(columns, 'column')} and {len(shares):,} classes"
    if shares[largest] == shares[smallest]:
        return f"{shape} of {quoted(data['target'])}, all of one size."
    source = results.verdict.shares.source if results.verdict.shares else "table"
    rows = {"table": "the rows", "prevalence": "real cases", "test": "the test table"}[source]
    return (
        f"{shape} of {quoted(data['target'])}, from {quoted(results.labels[largest])} with {percent(shares[largest])} "
        f"of {rows} down to {quoted(results.labels[smallest])} with {percent(shares[smallest])}."
    )


def _use(results: Results) -> str:
    if not results.verdict.beats_chance:
        return "Do not use a model yet."
    cells = [cell for cell, _ in results.verdict.members]
    if len(cells) == 1:
        return f"Use {in_words(cells[0].model, cells[0].remedy)}."
    models = list(dict.fromkeys(cell.model for cell in cells))
    return f"Use the blend of {joined(models, 2) if models[1:] else f'{len(cells)} {models[0]} models'}."


def _why(results: Results) -> str:
    verdict, tried = results.verdict, counted(len(results.scored), "candidate")
    if not verdict.beats_chance:
        return "The one that was saved does no better than guessing. More rows, or more telling columns, may help."
    if results.settings.champion not in ("auto", "single"):
        return f"You chose it, with champion={results.settings.champion}."
    if len(results.finished) == 1:
        return "It is the only model that was scored in full."
    if verdict.requirements:
        return f"It is built from the strongest of the {tried} tried, and tuned towards what you require."
    return _against_the_leader(results, tried)


def _against_the_leader(results: Results, tried: str) -> str:
    """Both figures come from the rows that chose them, so each is a little lucky."""
    best, metric, is_blend = results.finished[0], results.metric, len(results.verdict.members) > 1
    if [cell.name for cell, _ in results.verdict.members] == [best.key]:
        return f"It has the best {results.metric_name} of the {tried} tried."
    own, top, rival = results.verdict.cv[metric], best.scores[metric], in_words(best.model, best.remedy)
    figures = f"In the comparison its {results.metric_name} was {score(own)}, and that of {rival} {score(top)}"
    if results.sign * (round(own, 3) - round(top, 3)) > 0:
        return f"It did better than any one of the {tried} tried. {figures}."
    virtue = "A blend is steadier than a bet on one" if is_blend else "It gives better probabilities than the leader"
    if best.scores[f"{metric}_low"] <= own <= best.scores[f"{metric}_high"]:
        return f"{virtue} of the {tried} tried. {figures}: within the luck of the rows."
    return f"{virtue} of the {tried} tried. {figures}. To save that one, set champion={best.key}."


def _score(results: Results, metric: str) -> Score:
    value, low, high = (results.verdict.expected.scores[metric + end] for end in ("", "_low", "_high"))
    rises = direction(metric) > 0
    meaning = MEANINGS.get(metric, "What you chose by" + ("" if rises else "; lower is better"))
    return Score(METRIC_NAMES[metric], meaning, value, low, high, best_constant(results, metric)[1], rises)


def _weakest(results: Results) -> Point:
    weakest = results.verdict.weakest_class
    if weakest["f1"] == 1:
        return Point("No class is weak.", "The model got every held-out row right.")
    claim = f"The weakest class is {quoted(weakest['label'])}, with an F1 of {score(weakest['f1'])}."
    found = f"The model finds {percent(weakest['recall']) if weakest['recall'] else 'none'} of its rows"
    if taken := results.taken_for(results.labels.index(weakest["label"])):
        found += f", and takes {percent(taken[1])} for {quoted(taken[0])}"
    right = f" When it names the class, it is right {percent(weakest['precision'])} of the time."
    return Point(claim, f"{found}.{right if weakest['recall'] else ''}")


def _tested(results: Results) -> Point:
    if not results.verdict.test:
        return Point("No rows were set aside for a final test.", "Every score comes from cross-validation.")
    test, metric = results.verdict.test.scores, results.metric
    figures = [f"{METRIC_NAMES[name]} {score(test[name])}" for name in dict.fromkeys((metric, *MEANINGS))]
    return Point(
        f"A final test {'disagrees' if disagrees_with_test(results) else 'agrees'}.",
        f"On {counted(len(results.split.test), 'row')} that took no part in any choice: "
        f"{figures[0]} ({interval(test, metric)}), {joined(figures[1:])}.",
    )


def _simpler(results: Results) -> Point | None:
    best, simplest, members = results.finished[0], simplest_tie(results), results.verdict.members
    if not results.verdict.beats_chance or simplest.family == BASELINE:
        return None
    if len(members) == 1 and _complexity(members[0][0]) <= _complexity(simplest):
        return None
    own, most = (score(cell.scores[results.metric]) for cell in (simplest, best))
    standing = f"These rows cannot tell its {results.metric_name} of {own} from the best, {most}"
    standing = "It is the best single model" if simplest is best else standing
    return Point(
        f"If you need something simpler, take {in_words(simplest.model, simplest.remedy)}.",
        f"{standing}. Run again with champion={simplest.key} to save it.",
    )
