"""The lines with which a run ends."""

from collections.abc import Iterator

from evenhand.comparison import Comparison
from evenhand.report.results import Results
from evenhand.report.sections.verdict import how_to_predict, summarise
from evenhand.report.wording import MINUS
from evenhand.settings import Execution

FAILURES_SHOWN = 5
_ASCII = str.maketrans({"“": '"', "”": '"', MINUS: "-"})


def closing_lines(comparison: Comparison, execution: Execution | None = None) -> Iterator[str]:
    """Without an `execution`, the reader is taken to be in Python."""
    return (line.translate(_ASCII).rstrip() for line in _lines(comparison, execution))


def _lines(comparison: Comparison, execution: Execution | None) -> Iterator[str]:
    said = summarise(Results.of(comparison))
    yield f"Champion: {comparison.verdict.name}"
    yield f"  {' '.join(said.use)}"
    yield f"  Expected on new rows: {', '.join(map(str, said.scores))}"
    yield from (f"  {' '.join(point)}" for point in (*said.points, *said.asides))
    yield from (f"Doubt: {' '.join(point).strip()}" for point in said.doubts)
    failed = [cell for cell in comparison.grid.cells if cell.status == "failed"]
    yield from (f"Failed: {cell.name}: {cell.note}" for cell in failed[:FAILURES_SHOWN])
    yield f"To predict: {how_to_predict(execution)}"
