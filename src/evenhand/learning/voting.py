"""A vote among models that are already fitted."""

from dataclasses import dataclass

import numpy as np

from evenhand.deciding.calibration import ScoreKind
from evenhand.errors import UserError, suggest


@dataclass
class Vote:
    members: list[str]
    voting: str = "soft"

    def __post_init__(self) -> None:
        if self.voting not in ("soft", "hard"):
            raise UserError(
                f"No way of voting is called {self.voting!r}. {suggest(str(self.voting), ['soft', 'hard'])}"
            )
        if not self.members:
            raise UserError("A vote needs members. List some models in its `members`.")

    @property
    def kind(self) -> ScoreKind:
        return "probability" if self.voting == "soft" else "vote"

    def combine(self, scores: list[np.ndarray]) -> np.ndarray:
        if self.voting == "soft":
            return np.mean(scores, axis=0)
        ballots = np.eye(scores[0].shape[1], dtype=np.float32)
        say = 1 + 1e-3 * np.arange(len(scores), 0, -1, dtype=np.float32)  # a tie goes to the earlier members
        return np.average([ballots[member.argmax(axis=1)] for member in scores], axis=0, weights=say)
