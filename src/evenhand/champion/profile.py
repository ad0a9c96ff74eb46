"""What a champion remembers of its training table: summaries of the columns and the promised scores, never rows."""

from evenhand.settings import Section

POINTS = (0, 0.001, 0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99, 0.999, 1)


class Rates(Section):
    """The share of rows that pass each of some tests, and how sure each share is."""

    values: tuple[float, ...] = ()
    worth: tuple[float, ...] = ()  # as many independent rows would make it as sure
    likeness: float = 1.0  # of two rows of one group, from 0 to 1


class ColumnSummary(Section):
    kind: str
    missing: float = 1.0  # a share of the rows
    quantiles: tuple[float, ...] = ()  # at POINTS: of numbers, of dates in days since 1970, of the lengths of texts
    common: dict[str, float] = {}  # noqa: RUF012  # the commonest categories, or leading words, with their shares of rows
    unseen: float = 0.0  # the share of new rows that can be expected to bring a new category
    clock: bool = False  # it moves on with time, so later values are no surprise
    dependence: float | None = None  # what the metric loses when it is shuffled; None where that was not measured
    sway: float = 0.0  # how far that moves the probabilities, from 0 to 1
    marks: Rates = Rates()  # see `marks.py`

    def quantile(self, point: float) -> float:
        return self.quantiles[POINTS.index(point)]


class ClassPromise(Section):
    label: str
    share: float  # of the rows
    scores: dict[str, Rates]  # its recall, precision and F1


class Promise(Section):
    """What the report said to expect on new rows."""

    metric: str
    scores: dict[str, float]  # with `_low` and `_high` for the main ones
    rows: int
    classes: list[ClassPromise]
    reweighted: bool = False  # the scores are at the classes' real shares, which the training rows did not have


class Profile(Section):
    rows: int
    columns: dict[str, ColumnSummary]
    promise: Promise
    group_columns: tuple[str, ...] = ()  # rows that agree in all of these belong together
    group_size: float = 1.0  # the mean, over rows, of the size of a row's group, where groups are more than copies
    copies: bool = True  # identical rows are copies; with few possible rows they are coincidences
