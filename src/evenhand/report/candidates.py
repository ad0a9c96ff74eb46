"""The leaderboard's rows, and the metric that orders them. A run's report and a sweep's both start from these."""

from dataclasses import dataclass

import pandas as pd

from evenhand.report.wording import METRIC_NAMES, candidate_name
from evenhand.scoring.metrics import direction
from evenhand.settings import cell_name


@dataclass(frozen=True)
class Judged:
    metric: str

    @property
    def metric_name(self) -> str:
        return METRIC_NAMES[self.metric]

    @property
    def sign(self) -> int:
        return direction(self.metric)


@dataclass(frozen=True)
class Candidate:
    """One that lost a race has scores but is not `finished`: they come from other rows, and are not comparable."""

    model: str
    remedy: str
    family: str
    scores: dict[str, float]  # by the leaderboard's column; NaN where it has none
    status: str = "ok"
    note: str = ""
    finished: bool = True
    tied_with_best: bool = False
    meets_requirements: bool = False

    @property
    def name(self) -> str:
        return candidate_name(self.model, self.remedy)

    @property
    def key(self) -> str:
        """As settings and stored results name it."""
        return cell_name(self.model, self.remedy)


def candidates_of(board: pd.DataFrame) -> list[Candidate]:
    facts = board[["model", "remedy", "family", "status", "note"]].assign(
        finished=(board["status"] == "ok") & (board["folds"] == board["folds"].max()),
        **board.filter(["tied_with_best", "meets_requirements"]).eq(True),
    )
    scores = board.select_dtypes("number").to_dict("records")
    return [Candidate(**row, scores=own) for row, own in zip(facts.to_dict("records"), scores, strict=True)]
