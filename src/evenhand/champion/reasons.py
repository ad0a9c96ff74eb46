"""Why each row got its class, in the user's columns, units and words."""

from dataclasses import dataclass
from numbers import Integral

import numpy as np
import pandas as pd

from evenhand.champion.attribution import Attribution
from evenhand.champion.marks import quantities
from evenhand.champion.predictor import Predictor
from evenhand.champion.profile import POINTS, ColumnSummary
from evenhand.errors import UserError
from evenhand.table.schema import Schema
from evenhand.table.writing import shortened, written

MOST_REASONS = 100
SLIGHT, LEAST_CREDIT = 0.05, 1e-3  # as a share of the row's largest credit, and in log-odds
WORDS_SHOWN, LESSER_WORD = 3, 0.3  # a word is shown if it has this share of the first one's credit


def reasons_for(predictor: Predictor, features: pd.DataFrame, count: int) -> pd.DataFrame:
    """`reason_1` to `reason_<count>` for rows of typed features, strongest first. No row's depend on the others."""
    if not isinstance(count, Integral) or not 1 <= count <= MOST_REASONS:
        raise UserError(f"The number of reasons must be a whole number from 1 to {MOST_REASONS}, not {count!r}.")
    champion, schema, profile = predictor.champion, predictor.schema, predictor.profile
    summaries = profile.columns if profile else {name: ColumnSummary(kind=kind) for name, kind in schema.kinds.items()}
    teller = _Teller(Attribution.of(champion, summaries), schema, summaries)
    size, reasons = teller.attribution.batch_rows, np.full((len(features), count), None)
    for start in range(0, len(features), size):
        told = teller.tell(features.iloc[start : start + size], count)
        reasons[start : start + size, : told.shape[1]] = told
    return pd.DataFrame(reasons, columns=[f"reason_{place + 1}" for place in range(count)], dtype="str")


@dataclass(frozen=True)
class _Teller:
    attribution: Attribution
    schema: Schema
    summaries: dict[str, ColumnSummary]

    def tell(self, rows: pd.DataFrame, count: int) -> np.ndarray:
        champion = self.attribution.champion
        labels = champion.decide(champion.probabilities(rows))
        credits = self.attribution.of_columns(rows, labels)
        slight = np.maximum(SLIGHT * np.abs(credits).max(axis=1), LEAST_CREDIT)
        chosen = np.argsort(-credits.round(9), kind="stable")[:, :count]
        reasons = np.empty(chosen.shape, dtype=object)
        for at in np.unique(chosen):
            name, (row, place) = self.attribution.columns[at], np.nonzero(chosen == at)
            credit = credits[row, at]
            notes = np.select([credit > slight[row], credit < -slight[row]], ["", "counts against"], "matters little")
            if self.schema.kinds[name] == "text":
                reasons[row, place] = self._of_texts(name, rows.take(row), labels[row], notes)
            else:
                reasons[row, place] = self._of_values(name, rows[name].take(row), notes)
        return reasons

    def _of_values(self, name: str, values: pd.Series, notes: np.ndarray) -> list[str]:
        summary, notation = self.summaries[name], self.schema.notation(name)
        if summary.kind == "category":
            shown = values.map(shortened, na_action="ignore")
        else:
            amounts = pd.Series(quantities(values, summary.kind))
            shown = amounts.map(lambda amount: written(amount, summary.kind, notation), na_action="ignore")
            notes = np.where(notes == "", [_standing(amount, summary) for amount in amounts], notes)
        facts = ["is blank" if pd.isna(value) else f"= {value}" for value in shown]
        return [_sentence(name, fact, note) for fact, note in zip(facts, notes, strict=True)]

    def _of_texts(self, name: str, rows: pd.DataFrame, labels: np.ndarray, notes: np.ndarray) -> list[str]:
        blank = rows[name].isna().to_numpy()
        facts = np.where(blank, "is blank", "as a whole").astype(object)
        if (telling := ~blank & (notes == "")).any():
            facts[telling] = [_words(own) for own in self.attribution.of_words(rows[telling], labels[telling], name)]
        return [_sentence(name, fact, note) for fact, note in zip(facts, notes, strict=True)]


def _sentence(name: str, fact: str, note: str) -> str:
    return f"{name} {fact} ({note})" if note else f"{name} {fact}"


def _words(credits: dict[str, float]) -> str:
    least = max(LESSER_WORD * max(credits.values(), default=0), LEAST_CREDIT)
    words = sorted((word for word in credits if credits[word] > least), key=lambda word: -credits[word])
    quoted = [f"“{shortened(word)}”" for word in words[:WORDS_SHOWN]]
    return f"has {', '.join(quoted)}" if quoted else "has no word that points to another class"


def _standing(amount: float, summary: ColumnSummary) -> str:
    """Where a value lies among the training rows'."""
    if not summary.quantiles or np.isnan(amount):
        return ""
    inner = list(zip(POINTS, summary.quantiles, strict=True))[2:-2]
    above = max((point for point, edge in inner if amount > edge), default=0)
    below = max((1 - point for point, edge in inner if amount < edge), default=0)
    if max(above, below) <= 0.5:
        return ""
    higher, lower = ("later", "earlier") if summary.kind == "date" else ("higher", "lower")
    return f"{higher if above > below else lower} than {max(above, below):.0%} of training rows"
