"""The model that users take away."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from evenhand.data.encoding import Encoder
from evenhand.learning.choice import Blend, Recipe
from evenhand.learning.estimators import build
from evenhand.learning.fitting import Fitted, fit
from evenhand.learning.learners.forest import Forest
from evenhand.learning.rows import Rows, Sample
from evenhand.learning.rules import Rule
from evenhand.learning.voting import Vote
from evenhand.settings import ModelSpec


@dataclass
class Member:
    fits: list[Fitted]
    vote: Vote | None

    def scores(self, matrix: np.ndarray) -> np.ndarray:
        scores = [fitted.scores(matrix) for fitted in self.fits]
        return self.vote.combine(scores) if self.vote else scores[0]


@dataclass
class Champion:
    name: str
    classes: list[str]
    encoder: Encoder
    members: list[Member]
    blend: Blend
    rule: Rule

    def probabilities(self, features: pd.DataFrame) -> np.ndarray:
        """A row for each row of typed features, a column for each class."""
        if not len(features):
            return np.zeros((0, len(self.classes)))
        matrix = self.encoder.transform(features)
        return self.blend.probabilities([member.scores(matrix) for member in self.members]).T

    def decide(self, probabilities: np.ndarray) -> np.ndarray:
        return self.rule.decide(probabilities.T)


def fit_portable(spec: ModelSpec, rows: Rows, sample: Sample, seed: int) -> Fitted:
    """A fit that loads on any platform."""
    fitted = fit(spec, rows, sample, seed)
    return replace(fitted, estimator=fitted.estimator.portable()) if isinstance(fitted.estimator, Forest) else fitted


def assemble(
    recipe: Recipe,
    specs: dict[str, ModelSpec],
    fits: dict[tuple[str, str], Fitted],
    encoder: Encoder,
    classes: list[str],
) -> Champion:
    members = []
    for cell in recipe.cells:
        learner = build(specs[cell.model], seed=0)
        own = [fits[model, cell.sample] for model in cell.members]
        members.append(Member(own, learner if isinstance(learner, Vote) else None))
    return Champion(recipe.name, classes, encoder, members, recipe.blend, recipe.rule)
