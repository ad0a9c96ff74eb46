"""The SMOTE family under one set of keys, as the shipped files of `conf/remedy/` name it."""

from typing import Any

from evenhand.errors import UserError, suggest
from evenhand.learning.rows import Rows, Sample

VARIANTS = {"plain": "SMOTE", "borderline": "BorderlineSMOTE", "adasyn": "ADASYN"}


def smote(
    rows: Rows,
    seed: int,
    variant: str = "plain",
    k_neighbors: int = 5,
    distinct_per_row: int | None = None,
    cleaning: str | None = None,
    **others: Any,
) -> Sample:
    """Oversample, then clean if asked. Any other keys are the oversampler's own.

    `distinct_per_row` is no part of the published methods: it makes fewer different rows, and repeats them.
    """
    from evenhand.learning.sampling import resample

    return resample(rows, smote_chain(seed, variant, k_neighbors, cleaning, **others), seed, None, distinct_per_row)


def smote_chain(
    seed: int, variant: str = "plain", k_neighbors: int = 5, cleaning: str | None = None, **others: Any
) -> list[Any]:
    from evenhand.learning.chains import CLEANERS, chain_of

    for key, value, valid in (("variant", variant, VARIANTS), ("cleaning", cleaning or "enn", CLEANERS)):
        if value not in valid:
            raise UserError(f"{key} cannot be {value!r}. {suggest(str(value), valid)}")
    neighbours = {"n_neighbors" if variant == "adasyn" else "k_neighbors": k_neighbors}
    chain = chain_of(f"imblearn.over_sampling.{VARIANTS[variant]}", neighbours | others, seed)
    return chain + ([CLEANERS[cleaning](sampling_strategy="all")] if cleaning else [])
