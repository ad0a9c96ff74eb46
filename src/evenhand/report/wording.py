"""How the report writes numbers and names. Everything here is plain text, which the templates escape."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from evenhand.scoring.proportions import Proportion
from evenhand.settings import NO_REMEDY

METRIC_NAMES = {
    "f1_macro": "macro F1",
    "f1_weighted": "weighted F1",
    "precision_macro": "macro precision",
    "precision_weighted": "weighted precision",
    "recall_macro": "macro recall",
    "recall_weighted": "weighted recall",
    "fbeta_macro": "macro F-beta",
    "fbeta_weighted": "weighted F-beta",
    "balanced_accuracy": "balanced accuracy",
    "accuracy": "accuracy",
    "mcc": "MCC",
    "cost": "cost per row",
    "g_mean": "G-mean",
    "roc_auc_macro": "macro ROC-AUC",
    "average_precision_macro": "macro average precision",
    "cross_entropy": "cross-entropy",
    "brier": "Brier score",
}
NEGLIGIBLE = 0.005  # a smaller difference between scores is not worth a word
MINUS, TIMES, DASH = "\N{MINUS SIGN}", "\N{MULTIPLICATION SIGN}", "\N{EN DASH}"


class Point(NamedTuple):
    """A claim, and the figures behind it."""

    claim: str
    detail: str = ""


def score(value: float | None) -> str:
    if value is None or math.isnan(value):
        return DASH
    return f"{value:z,.3f}".replace("-", MINUS)


def change(value: float) -> str:
    return ("+" if round(value, 3) > 0 else "") + score(value)


def percent(share: float) -> str:
    """Never rounds some to none, or most to all."""
    if 0 < share < 0.001:
        return "under 0.1%"
    if 0.999 < share < 1:
        return "over 99.9%"
    return f"{share:.1%}" if 0 < share < 0.1 or 0.99 < share < 1 else f"{share:.0%}"


def interval(scores: dict[str, float], metric: str) -> str:
    return f"{score(scores[f'{metric}_low'])} to {score(scores[f'{metric}_high'])}"


def asked(share: float) -> str:
    """A share that the user chose, in all its digits."""
    return f"{100 * share:.6g}%"


def in_prose(share: Proportion) -> str:
    return f"{percent(share.value)} ({percent(share.low)} to {percent(share.high)})" if share.rows else "no such rows"


def in_table(value: float, low: float, high: float, write: Callable[[float], str] = percent) -> str:
    """The interval is a second line."""
    return f"{write(value)}\n{write(low)} to {write(high)}"


def share_in_table(share: Proportion, write: Callable[[float], str] = percent) -> str:
    return in_table(share.value, share.low, share.high, write) if share.rows else DASH


def quoted(label: str) -> str:
    return f"“{label}”"


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def joined(items: Sequence[str], most: int = 4) -> str:
    shown = [*items[:most], f"{len(items) - most} more"] if len(items) > most + 1 else list(items)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def candidate_name(model: str, remedy: str) -> str:
    return f"{model} + {remedy}"


def in_words(model: str, remedy: str) -> str:
    return model if remedy == NO_REMEDY else f"{model} with {remedy}"
