"""`evenhand predict`: scores a new file with a saved champion."""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd

from evenhand.champion.predictor import Predictor
from evenhand.champion.reasons import reasons_for
from evenhand.champion.store import load_champion
from evenhand.errors import UserError, suggest
from evenhand.findings import listed
from evenhand.project.commands.prediction_file import SUFFIXES, write_predictions
from evenhand.reading.source import ReadRequest
from evenhand.scoring.metrics import Tally
from evenhand.table.intake import Batch
from evenhand.table.new_rows import open_rows

LABELS_SHOWN = 20
Pairs = Counter[tuple[str, str]]  # rows by true and predicted label


def run(
    model_dir: Path,
    file: Path,
    out: Path,
    keep: Sequence[str] = (),
    sheet: str | None = None,
    trust: Sequence[str] = (),
    reasons: int | None = None,
) -> None:
    _check_out(out, file)
    predictor = load_champion(model_dir, trust)
    source = open_rows(ReadRequest(file, sheet=sheet), predictor.schema)
    pairs: Pairs = Counter()
    doubts: list[str] = []
    batches = _read_ahead(predictor.read(source, doubts.append))
    try:
        rows = write_predictions(out, _predict(predictor, batches, list(dict.fromkeys(keep)), reasons, pairs))
    except (PermissionError, FileExistsError, NotADirectoryError) as error:
        raise UserError(f"Cannot write {out} ({error.strerror}). Close it if it is open, or change --out.") from error
    for doubt in (*(finding.message for finding in source.findings), *doubts):
        print(f"Warning: {doubt}", file=sys.stderr)
    print(f"Wrote {rows:,} predictions by {predictor.champion.name} to {out}")
    if pairs:
        print(*_score_lines(pairs, predictor.champion.classes), sep="\n")


def _check_out(out: Path, file: Path) -> None:
    if out.suffix.lower() not in SUFFIXES or out.is_dir():
        raise UserError(f"--out must name a {' or '.join(SUFFIXES)} file, and {out} is not one.")
    if out.exists() and file.exists() and out.samefile(file):
        raise UserError(f"--out would overwrite the input, {file}. Name another file.")


def _predict(
    predictor: Predictor, batches: Iterator[Batch], keep: list[str], reasons: int | None, pairs: Pairs
) -> Iterator[pd.DataFrame]:
    """Yields the output's batches, and counts the labelled rows into `pairs`."""
    for batch in batches:
        answers = predictor.answers(predictor.champion.probabilities(batch.features))
        if reasons:
            answers = answers.join(reasons_for(predictor, batch.features, reasons))
        truth = predictor.schema.labels_of(batch.written)
        if truth is not None:
            labelled = pd.DataFrame({"truth": truth.array, "predicted": answers["prediction"].array})
            pairs.update(labelled.value_counts(sort=False).to_dict())
        yield pd.concat([_kept(batch.raw, keep, answers), answers], axis="columns") if keep else answers


def _read_ahead(batches: Iterator[Batch]) -> Iterator[Batch]:
    """Reads the next batch on another core while this one is predicted."""
    with ThreadPoolExecutor(1) as background:
        coming = background.submit(next, batches, None)
        while (batch := coming.result()) is not None:
            coming = background.submit(next, batches, None)
            yield batch


def _kept(raw: pd.DataFrame, keep: list[str], answers: pd.DataFrame) -> pd.DataFrame:
    for name in keep:
        if name not in raw:
            raise UserError(f"There is no column {name!r} to --keep. {suggest(name, map(str, raw.columns))}")
        if name in answers:
            raise UserError(f"Cannot --keep {name!r}: the output has a column of that name. Rename it in the file.")
    # A column of mixed or no values would get another type in each batch.
    return raw[keep].astype({name: "string" for name in keep if raw[name].dtype.kind == "O"})


def _score_lines(pairs: Pairs, classes: list[str]) -> Iterator[str]:
    unseen = sorted({truth for truth, _ in pairs} - set(classes))
    labels = [*classes, *unseen]
    tally = _tally(pairs, labels)
    f1 = tally.fbeta()
    yield (
        f"On the {tally.rows:,} rows with a label: macro F1 {tally.macro(f1):.3f}, "
        f"weighted F1 {tally.weighted(f1):.3f}, accuracy {tally.accuracy:.3f}"
    )
    yield "  precision  recall     F1       rows  class"
    for label, precision, recall, score, rows in zip(
        classes, tally.precision, tally.recall, f1, tally.actual, strict=False
    ):
        if rows:
            yield f"  {precision:9.3f}  {recall:6.3f}  {score:5.3f}  {rows:9,}  {label}"
    if unseen:
        names = listed([repr(label) for label in unseen], LABELS_SHOWN)
        yield f"Labels not seen in training count as mistakes ({tally.actual[len(classes) :].sum():,} rows): {names}"


def _tally(pairs: Pairs, labels: list[str]) -> Tally:
    """Counted without a confusion matrix, which a column of stray labels could make enormous."""
    position = {label: index for index, label in enumerate(labels)}
    hits, predicted, actual = np.zeros((3, len(labels)), dtype=int)
    for (truth, answer), rows in pairs.items():
        actual[position[truth]] += rows
        predicted[position[answer]] += rows
        hits[position[truth]] += rows * (truth == answer)
    return Tally(hits, predicted, actual, cost=actual - hits)
