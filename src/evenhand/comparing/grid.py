"""The grid: every model with every remedy, and which of those pairs make sense."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

import numpy as np

from evenhand.deciding.calibration import ScoreKind
from evenhand.errors import UserError
from evenhand.learning.estimators import build, score_kind, takes_weights
from evenhand.learning.voting import Vote
from evenhand.settings import BASELINE, NO_REMEDY, ModelSpec, RemedySpec, cell_name
from evenhand.stage_settings import TrainStage

Entry = TypeVar("Entry")
Pair = tuple[str, str]  # a model, and the remedy whose sample it is fitted on


@dataclass(frozen=True)
class Cell:
    model: str
    remedy: str
    family: str
    kind: ScoreKind
    members: list[str]  # the models whose fits give its scores: itself, or a vote's members
    sample: str  # the remedy that those are fitted with; `threshold` is fitted with `none`
    tunes_rule: bool = False
    status: Literal["ok", "not_applicable", "failed"] = "ok"
    note: str = ""
    parameters: dict[str, Any] = field(default_factory=dict)
    tuned_from: str | None = None  # for a tuning trial, the model whose parameters it varies
    is_final: bool = False  # a leader, trained again at full strength
    folds: int = 0  # how many it was scored on: fewer than all if it lost a race
    training_rows: int = 0  # the most different rows that one of its fits saw

    @property
    def name(self) -> str:
        return cell_name(self.model, self.remedy)

    @property
    def pair(self) -> Pair:
        return self.model, self.sample


@dataclass(frozen=True)
class FirstFold:
    """The fold on which the report shows how learners and remedies work."""

    truth: np.ndarray  # of its held-out rows
    counts: dict[str, list[int]]  # each class's training rows, by remedy
    class_weights: dict[str, list[float]]


@dataclass(frozen=True)
class Grid:
    """The cells once they are trained."""

    cells: list[Cell]
    specs: dict[str, ModelSpec]  # as the final fits used them, tuning trials too
    scores: dict[Pair, np.ndarray]  # in `HeldOut`'s order; only the first fold's for a pair that lost a race
    details: dict[str, dict[str, Any]]  # by cell: what its learner showed of its workings
    first_fold: FirstFold

    @property
    def scored(self) -> list[Cell]:
        return [cell for cell in self.cells if cell.status == "ok"]


def pairs_of(cells: list[Cell]) -> list[Pair]:
    return list(dict.fromkeys((model, cell.sample) for cell in cells if cell.status == "ok" for model in cell.members))


def first_of_each(ranked: list[Entry], kind: Callable[[Entry], str]) -> list[Entry]:
    firsts: dict[str, Entry] = {}
    for entry in ranked:
        firsts.setdefault(kind(entry), entry)
    return list(firsts.values())


def plan_cells(settings: TrainStage, weighing: set[str], unusable: dict[str, str], inventing: set[str]) -> list[Cell]:
    """Remedies that are `weighing` work by class weights, and `inventing` ones make rows. `unusable` has reasons."""
    learners = {name: check_model(name, spec) for name, spec in settings.model.items()}
    cells = []
    for model in settings.models:
        spec, learner = settings.model[model], learners[model]
        members = learner.members if isinstance(learner, Vote) else [model]
        kind = learner.kind if isinstance(learner, Vote) else score_kind(learner)
        for remedy in settings.remedies:
            recipe = settings.remedy[remedy]
            sample = NO_REMEDY if _leaves_rows_alone(recipe, settings) else remedy
            reasons = [unusable.get(remedy), _vote_objection(learner, learners)]
            if remedy != NO_REMEDY:
                reasons += [
                    _objection(name, settings.model[name], learners[name], sample, weighing) for name in members
                ]
            if sample in inventing and any(settings.model[name].reads_table for name in members):
                reasons.append(f"{model} reads the table's own columns, in which {remedy} cannot make rows.")
            note = next(filter(None, reasons), "")
            status: Literal["ok", "not_applicable"] = "not_applicable" if note else "ok"
            cells.append(
                Cell(
                    model, remedy, spec.family, kind, members, sample, recipe.tunes_rule, status, note, spec.parameters
                )
            )
    return cells


def check_model(name: str, spec: ModelSpec) -> Any:
    try:
        learner = build(spec, seed=0)
    except (ValueError, TypeError) as error:
        raise UserError(f"Model {name!r}: {error}") from error
    if not isinstance(learner, Vote) and not (hasattr(learner, "fit") and hasattr(learner, "predict")):
        raise UserError(f"Model {name!r}: {spec.target} has no fit and predict. Name a scikit-learn classifier.")
    return learner


def _leaves_rows_alone(recipe: RemedySpec, settings: TrainStage) -> bool:
    plain = settings.remedy[NO_REMEDY]
    return (recipe.target, recipe.parameters) == (plain.target, plain.parameters)


def _objection(model: str, spec: ModelSpec, learner: Any, sample: str, weighing: set[str]) -> str | None:
    if spec.family == BASELINE:
        return "The baseline ignores the features, so a remedy has nothing to change."
    if spec.balances_itself and sample != NO_REMEDY:
        return f"{model} balances the classes itself."
    if sample in weighing and not takes_weights(learner):
        return f"{model} takes no row weights; oversample is the nearest remedy."
    return None


def _vote_objection(learner: Any, learners: dict[str, Any]) -> str | None:
    for member in learner.members if isinstance(learner, Vote) else []:
        if isinstance(learners[member], Vote):
            return f"A vote cannot be a member of a vote, as {member} is."
        if learner.voting == "soft" and score_kind(learners[member]) != "probability":
            return f"Soft voting needs probabilities, which {member} does not give. Use hard voting."
    return None
