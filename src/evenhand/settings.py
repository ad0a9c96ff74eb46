"""Every setting, as frozen typed objects with their defaults."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainSerializer, model_validator

from evenhand.object_specs import as_written, target_name

Metric = Literal[
    "f1_macro",
    "f1_weighted",
    "fbeta_macro",
    "fbeta_weighted",
    "balanced_accuracy",
    "mcc",
    "cost",
    "g_mean",
    "accuracy",
    "roc_auc_macro",
    "average_precision_macro",
    "cross_entropy",
    "brier",
]
NO_REMEDY = "none"
FINALISTS = 4  # a race's heats never leave fewer, so that there is something to blend
BASELINE, TUNED = "baseline", "tuned"  # the two families of models that get special treatment
# The keys of `data` that say where a table is and how to read its file, as against what its columns are.
FILE_KEYS = ("path", "target", "test_path", "sheet", "encoding", "separator", "header")


def cell_name(model: str, remedy: str) -> str:
    return f"{model}+{remedy}"


def _label_text(label: Any) -> Any:
    return str(label).removesuffix(".0") if isinstance(label, bool | float) else label


Label = Annotated[str, BeforeValidator(_label_text)]
Target = Annotated[Any, PlainSerializer(target_name, when_used="json")]  # an import path or, from Python, an object


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True, serialize_by_alias=True)


class Share(Section):
    label: Label
    share: float = Field(gt=0, lt=1)


class DataSettings(Section):
    path: str
    target: str | None = None
    test_path: str | None = None
    sheet: str | None = None
    categorical: tuple[str, ...] = ()
    text: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    duplicates: Literal["auto", "group", "ignore"] = "auto"
    group: str | None = None
    time: str | None = None
    independent: bool = False
    prevalence: tuple[Share, ...] = ()
    segments: tuple[str, ...] = ()
    # Each of these is read from the file. They are for the few files that can be read in two ways.
    encoding: str | None = None
    separator: str | None = Field(default=None, pattern=r'^([^"\r\n]|tab|\\t|space|comma|semicolon)$')
    header: bool | None = None
    decimal: Literal["point", "comma"] | None = None
    day_first: bool | None = None
    label_case: Literal["auto", "merge", "keep"] = "auto"


class SplitSettings(Section):
    test_size: float = Field(default=0.2, ge=0, lt=1)
    folds: int = Field(default=5, ge=2, le=100)
    repeats: int = Field(default=1, ge=1, le=100)


class Cost(Section):
    truth: Label
    predicted: Label
    cost: float = Field(ge=0, allow_inf_nan=False)


class Requirement(Section):
    label: Label
    recall: float | None = Field(default=None, gt=0, le=1)
    precision: float | None = Field(default=None, gt=0, le=1)
    rate: float | None = Field(default=None, gt=0, lt=1)


class ReviewSettings(Section):
    accuracy: float | None = Field(default=None, gt=0, lt=1)


class RegistrySettings(Section):
    name: str | None = None
    promote: Literal["auto", "always", "never"] = "auto"


class TextSettings(Section):
    embedding: str | None = None


class Goal(Section):
    """What a good decision is. Changing it costs no cross-validation fit."""

    metric: Metric = "f1_macro"
    beta: float = Field(default=2.0, gt=0)
    costs: tuple[Cost, ...] = ()
    require: tuple[Requirement, ...] = ()


class ModelSpec(Section):
    """One file of `conf/model/`. Keys between underscores are Evenhand's; all others are the learner's own."""

    model_config = ConfigDict(extra="allow")

    target: Target = Field(alias="_target_")
    family: str = Field(default="custom", alias="_family_")
    categories: Literal["onehot", "codes", "table"] = Field(default="onehot", alias="_categories_")
    sparse: bool | None = Field(default=None, alias="_sparse_")  # None: if it is one of scikit-learn's linear models
    patience: int | None = Field(default=None, alias="_patience_", ge=1)
    large: dict[str, Any] = Field(default={}, alias="_large_")  # keys that change in its final on a large table
    balances_itself: bool = Field(default=False, alias="_balances_itself_")
    max_rows: int | None = Field(default=None, alias="_max_rows_", ge=100)
    search: dict[str, dict[str, Any]] = Field(default={}, alias="_search_")

    @property
    def target_name(self) -> str:
        return target_name(self.target)

    @property
    def reads_table(self) -> bool:
        """A ColumnTransformer picks the user's own columns, so it cannot be given encoded ones."""
        return self.categories == "table" or "ColumnTransformer" in str(as_written(self.model_dump()))

    @property
    def parameters(self) -> dict[str, Any]:
        return dict(self.model_extra or {})


class RemedySpec(Section):
    """One file of `conf/remedy/`. `_target_` is a function of the training rows; other keys are its arguments."""

    model_config = ConfigDict(extra="allow")

    target: Target = Field(alias="_target_")
    tunes_rule: bool = Field(default=False, alias="_tunes_rule_")
    max_rows: int | None = Field(default=None, alias="_max_rows_", ge=100)

    @model_validator(mode="before")
    @classmethod
    def _list_is_a_chain(cls, given: Any) -> Any:
        return {"_target_": given} if isinstance(given, list) else given

    @property
    def needs_costs(self) -> bool:
        return self.target == "evenhand.learning.remedies.cost_weight"

    @property
    def may_read_costs(self) -> bool:
        """A user's own function is handed them with the rows."""
        return self.needs_costs or not str(self.target).startswith(("evenhand.", "imblearn."))

    @property
    def parameters(self) -> dict[str, Any]:
        return dict(self.model_extra or {})


class RaceSettings(Section):
    rungs: tuple[int, ...] = ()
    max_rows: int | None = Field(default=None, ge=100)


class PlanSettings(Section):
    seconds: float | None = Field(default=None, gt=0)


class TuningSettings(Section):
    trials: int = Field(default=0, ge=0)
    models: int = Field(default=3, ge=1)


class EngineSettings(Section):
    name: Literal["local", "dask"] = "local"
    address: str | None = None


class Resources(Section):
    """What the user lets a run use."""

    jobs: int = -1
    engine: EngineSettings = EngineSettings()
    cache_gb: float = Field(default=5.0, ge=0)


class Execution(Resources):
    """How the work is carried out. No result depends on it, so no DVC stage does."""

    home: Path = Path()  # holds the fit cache and the MLflow store
    progress: bool = True
    command: str = "dvc repro"  # reproduces the run
    out: Path = Path()  # where `reports/` and `models/` live once the run has ended
    sweep: str | None = None  # a readable name that the jobs of one sweep share
    varied: dict[str, str] = {}  # the settings that set this job apart in its sweep


class SweepJob(Section):
    """One finished job of a sweep. Unless it has an error, `folder` holds its `reports/` and `models/`."""

    folder: Path
    varied: dict[str, str]
    error: str | None = None


class Settings(Goal):
    """Everything that results depend on, under the keys that users write."""

    data: DataSettings
    split: SplitSettings = SplitSettings()
    preset: str = "default"
    models: tuple[str, ...] = Field(min_length=1)
    remedies: tuple[str, ...] = Field(min_length=1)
    model: dict[str, ModelSpec]  # the chosen models, and the members of any vote among them
    remedy: dict[str, RemedySpec]  # the chosen remedies in order, and always `none`
    champion: str = "auto"
    refits: int | None = Field(default=None, ge=1, le=100)
    review: ReviewSettings = ReviewSettings()
    text: TextSettings = TextSettings()
    registry: RegistrySettings = RegistrySettings()
    plan: PlanSettings = PlanSettings()
    race: RaceSettings = RaceSettings()
    tuning: TuningSettings = TuningSettings()
    seed: int = Field(default=0, ge=0, lt=2**31)

    @property
    def goal(self) -> Goal:
        return Goal(metric=self.metric, beta=self.beta, costs=self.costs, require=self.require)

    def as_keywords(self) -> dict[str, Any]:
        """The settings as `evenhand.compare` takes them, less where the table is."""
        left_out: Any = {"data": set(FILE_KEYS), "model": True, "remedy": True}
        learners = {group: as_written(self.model_dump()[group]) for group in ("model", "remedy")}
        return self.model_dump(mode="json", exclude=left_out, exclude_defaults=True) | learners
