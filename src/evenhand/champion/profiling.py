"""Making a champion's profile."""

from dataclasses import dataclass
from itertools import zip_longest

import numpy as np
import pandas as pd

from evenhand.champion.marks import answers, quantities, rates_of, trials
from evenhand.champion.profile import POINTS, ClassPromise, ColumnSummary, Profile, Promise
from evenhand.champion.telling_words import telling_words
from evenhand.champion.verdict import Verdict
from evenhand.scoring.grouped import Grouping
from evenhand.table.grouping import row_hashes
from evenhand.table.table import Table
from evenhand.table.words import common_words, word_sets

MOST_ROWS, MOST_TEXTS = 30_000, 3000  # shares are then surer than any change that matters
MOST_LEVELS, MOST_WORDS = 30, 60
FEWEST_TEXTS = 10  # a rarer word may be someone's name


@dataclass(frozen=True)
class Context:
    """What else is known of the rows that a column is summarised from."""

    grouping: Grouping
    labels: np.ndarray
    times: np.ndarray | None = None


def make_profile(table: Table, rows: np.ndarray, verdict: Verdict) -> Profile:
    """`rows` are the positions that the champion learned from."""
    shuffled = np.random.default_rng(0).permutation(rows)
    sample, texts = shuffled[:MOST_ROWS], shuffled[:MOST_TEXTS]
    features, size = table.features.take(sample), Grouping(table.groups[sample]).size
    by_copies = Grouping(row_hashes(dict(features.items()))).size if size > 1 else 1
    only_copies = not table.group_columns and size <= by_copies
    copies = not _repeats_by_chance(features, size if only_copies else 1)
    groups = np.arange(len(table.groups)) if only_copies and not copies else table.groups
    of_sample = Context(
        Grouping(groups[sample]), table.labels[sample], None if table.times is None else table.times[sample]
    )
    of_texts = Context(Grouping(groups[texts]), table.labels[texts])
    columns = {
        name: summarise_column(values[:MOST_TEXTS], "text", of_texts)
        if table.kinds[name] == "text"
        else summarise_column(values, table.kinds[name], of_sample)
        for name, values in features.items()
    }
    for one in verdict.importance:
        columns[one.column] = columns[one.column].model_copy(update={"dependence": one.loss, "sway": one.sway})
    return Profile(
        rows=len(rows),
        columns=columns,
        promise=_promise(verdict, groups),
        group_columns=table.group_columns,
        group_size=1 if only_copies else Grouping(groups[rows]).size,
        copies=copies,
    )


def summarise_column(values: pd.Series, kind: str, context: Context) -> ColumnSummary:
    grouping, times = context.grouping, context.times
    known: list[str] = []
    if kind == "category":
        counts = values.value_counts()
        summary = ColumnSummary(kind=kind, common=dict.fromkeys(counts.index[counts > 1][:MOST_LEVELS], 0.0))
        # A category that one group alone has is new to the others, so their share is the share to expect (Good, 1953).
        holders = pd.Series(grouping.numbers).groupby(values.array).nunique()
        known = holders.index[holders > 1].tolist() or [""]
    else:
        amounts = quantities(values, kind)
        words = _words(values, context.labels) if kind == "text" else []
        clock = kind == "date" or (kind == "number" and times is not None and _keeps_time(amounts, times))
        summary = ColumnSummary(kind=kind, quantiles=_quantiles(amounts), common=dict.fromkeys(words, 0.0), clock=clock)
    marks = rates_of(answers(summary, values, known), grouping)
    shares = list(marks.values)
    unseen = shares.pop() if kind == "category" else 0.0
    common = dict(zip(summary.common, shares[len(shares) - len(summary.common) :], strict=True))
    return summary.model_copy(update={"missing": shares[0], "common": common, "unseen": unseen, "marks": marks})


def _quantiles(amounts: np.ndarray) -> tuple[float, ...]:
    """Values that occur. `np.quantile` takes ten times as long on a short column, and there may be thousands."""
    ascending = np.sort(amounts[np.isfinite(amounts)])
    places = np.ceil(len(ascending) * np.array(POINTS) - 1).clip(0).astype(int)
    return tuple(ascending[places].tolist()) if len(ascending) else ()


def _words(texts: pd.Series, labels: np.ndarray) -> list[str]:
    """The commonest, which show a change of language or style, and the most telling, which predictions hang on."""
    by_class = telling_words(texts, labels, seed=0, least=FEWEST_TEXTS).values()
    telling = [word for rank in zip_longest(*by_class) for word in rank if word]
    return [*common_words(word_sets(texts.drop_duplicates()), FEWEST_TEXTS, MOST_WORDS), *telling[:MOST_WORDS]]


def _keeps_time(amounts: np.ndarray, times: np.ndarray) -> bool:
    """As a year or a counter does: it never falls as time passes."""
    return bool((np.diff(amounts[np.lexsort((amounts, times))]) >= 0).all())


def _repeats_by_chance(features: pd.DataFrame, group_size: float) -> bool:
    """Whether columns with so few values would repeat rows about this often by themselves."""
    twins, enough = float(len(features)), max((group_size - 1) / 4, 0.01)
    for _, values in features.items():
        twins *= (values.value_counts(normalize=True, dropna=False) ** 2).sum()
        if twins < enough:
            return False
    return True


def _promise(verdict: Verdict, groups: np.ndarray) -> Promise:
    held_out = verdict.expected.predictions
    once = held_out.once
    truth, predicted = held_out.truth[once], held_out.predicted[once]
    grouping = Grouping(groups[held_out.positions[once]])
    counts = np.bincount(truth, minlength=len(verdict.expected.classes))
    shares = verdict.shares.values if verdict.shares else counts / len(truth)
    hits, classes = (truth == predicted)[:, None], []
    for at, row in enumerate(verdict.expected.classes):
        rated = {}
        for name, own in trials(truth, predicted, at).items():
            rates = rates_of(hits[own], grouping[own])
            worth = rates.worth[0] / held_out.widening**2
            rated[name] = rates.model_copy(update={"values": (row[name],), "worth": (worth,)})
        classes.append(ClassPromise(label=row["label"], share=shares[at], scores=rated))
    scores = {name: value for name, value in verdict.expected.scores.items() if np.isfinite(value)}  # as JSON needs
    return Promise(
        metric=verdict.metric, scores=scores, rows=len(truth), classes=classes, reweighted=verdict.shares is not None
    )
