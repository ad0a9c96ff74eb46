"""The part of the settings that each stage reads. It runs again only when that part changes."""

from typing import Any

from evenhand.settings import (
    Cost,
    DataSettings,
    Goal,
    ModelSpec,
    PlanSettings,
    RaceSettings,
    RemedySpec,
    ReviewSettings,
    Section,
    Settings,
    Share,
    SplitSettings,
    TextSettings,
    TuningSettings,
)


class SplitStage(Section):
    split: SplitSettings
    seed: int


class PrepareStage(SplitStage):
    """Whatever reads labels must know which rows are kept for the test."""

    data: DataSettings


class ResampleStage(Section):
    remedy: dict[str, RemedySpec]
    costs: tuple[Cost, ...]  # empty unless a chosen remedy may read them
    text: TextSettings
    keeps_features: bool  # for a model that reads the table's own columns
    seed: int


class TrainStage(Section):
    models: tuple[str, ...]
    remedies: tuple[str, ...]
    model: dict[str, ModelSpec]
    remedy: dict[str, RemedySpec]
    plan: PlanSettings
    race: RaceSettings
    tuning: TuningSettings
    seed: int


class EvaluateStage(Section):
    goal: Goal
    prevalence: tuple[Share, ...]
    seed: int


class ChampionStage(Section):
    goal: Goal
    prevalence: tuple[Share, ...]
    review: ReviewSettings
    champion: str
    refits: int | None
    resample: ResampleStage
    seed: int
    given: dict[str, Any]  # kept in the champion, so that a clone of it can make the same comparison


STAGE_SETTINGS: dict[str, type[Section]] = {  # in the order in which the stages run
    "prepare": PrepareStage,
    "split": SplitStage,
    "resample": ResampleStage,
    "train": TrainStage,
    "evaluate": EvaluateStage,
    "champion": ChampionStage,
    "report": Settings,
    "track": Settings,
}


def of_stage(settings: Settings, stage: str) -> Any:
    part = STAGE_SETTINGS[stage]
    return settings if part is Settings else part(**{key: _read(settings, key) for key in part.model_fields})


def _read(settings: Settings, key: str) -> Any:
    match key:
        case "prevalence":
            return settings.data.prevalence
        case "costs":
            return settings.costs if any(spec.may_read_costs for spec in settings.remedy.values()) else ()
        case "keeps_features":
            return any(spec.reads_table for spec in settings.model.values())
        case "resample":
            return of_stage(settings, key)
        case "given":
            return settings.as_keywords()
    return getattr(settings, key)
