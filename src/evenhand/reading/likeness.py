"""What the cells of each column are like, so that a row that is not data stands out.

A row is taken for data unless something shows that it is not: a stray row costs less than a lost one.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import median

import pyarrow as pa

from evenhand.reading.cells import NO_VALUE
from evenhand.reading.numbers import parse_numbers

VALUE = re.compile(r"[-+(\u2212$€£¥ ]*[.,]?\d([\d.,:/'\xa0+-]| \d{3}| \d+:)*([eET][-+]?[\d:.+-]+Z?)?[ %)$€£¥]*|-?inf")
UNIT_OR_TYPE = re.compile(
    r"[(\[].*[)\]]|[°%$€£].{0,2}|\w{1,4}/\w{1,4}|[kcmµn]?([mgslwv]|pa|hz)[23²³]?|min|h|in|ft|lbs?|(year|month|day)s"
    r"|usd|eur|gbp|(open-ended )?response|\{\"importid.*|[cdit]|continuous|discrete|string|time|class|meta|ignore",
    re.IGNORECASE,
)
PLACEHOLDER = re.compile(r"pending|tb[acd]|refused|not |no data|to follow", re.IGNORECASE)
DIGIT = re.compile(r"\d")
COMMENT = re.compile(r"#+ |##|;;|```")
NOTE = re.compile(
    rf"{COMMENT.pattern}|#\D+$|\*|\(?\d+ (rows|records)"
    r"|(data )?(source|note|creat|updat|quelle)[\w ]*:|(export|generat)ed[: ]",
    re.IGNORECASE,
)
TOTAL = re.compile(r"((grand |sub)?totals?|totale|sum|summe|gesamt|итого|合計|合计|总计|합계|총계) ?:?", re.IGNORECASE)

Row = Sequence[str]


def stripped(row: Sequence[str | None]) -> list[str]:
    return [(cell or "").strip() for cell in row]


def usual_width(rows: Iterable[Row]) -> int:
    widths = Counter(len(row) for row in rows)
    return max(widths, key=lambda width: (widths[width] * min(width, 3), width), default=0)


def is_value(cell: str) -> bool:
    return VALUE.fullmatch(cell) is not None


def filled(row: Row) -> dict[int, str]:
    return {place: cell for place, cell in enumerate(row) if cell.lower() not in NO_VALUE}


def known_share(row: Row) -> float:
    """Of the filled cells, those that name a unit or a type."""
    known = [bool(UNIT_OR_TYPE.fullmatch(cell)) for cell in filled(row).values()]
    return sum(known) / max(1, len(known))


class Columns:
    def __init__(self, rows: Sequence[Row]) -> None:
        self.numeric: dict[int, list[str]] = {}
        self.repeating: dict[int, Counter[str]] = {}
        self.coded: set[int] = set()  # every cell has a digit, as in identifiers and dates
        self.starts_with_prose = median([len(row[0].split()) for row in rows] or [0]) >= 3
        width = max(map(len, rows), default=0)
        # The last columns are sampled too, as the label may be the only telling one in a wide table.
        for place in {*range(min(width, 40)), *range(max(0, width - 10), width)}:
            cells = list(filled([row[place] for row in rows if place < len(row)]).values())
            body = cells[len(cells) // 2 :]
            if body and sum(map(is_value, body)) >= 0.8 * len(body):
                self.numeric[place] = cells
            elif len(set(cells)) > 1 and (len(set(body)) <= len(body) / 2 or len(set(cells[1:])) <= len(cells) / 2):
                self.repeating[place] = Counter(cells)
            elif len(body) > 5 and all(map(DIGIT.search, body)):
                self.coded.add(place)

    def compare(self, row: Row) -> tuple[int, list[str]]:
        """How many of the row's cells are like their columns, and those that are not."""
        cells = filled(row)
        alike = {place: is_value(cells[place]) for place in cells.keys() & self.numeric}
        alike |= {place: self.repeating[place][cells[place]] > 1 for place in cells.keys() & self.repeating}
        alike |= {place: False for place in cells.keys() & self.coded if not DIGIT.search(cells[place])}
        return sum(alike.values()), [cells[place] for place, fits in alike.items() if not fits]

    def is_data(self, row: Row) -> bool:
        alike, odd = self.compare(row)
        return alike > len(odd)

    def is_unlike(self, row: Row) -> bool:
        """In a wide heading a few cells fit by chance. A placeholder in several columns counts once."""
        alike, odd = self.compare(row)
        return 5 * alike <= len(set(odd)) or (bool(odd) and known_share(row) > 0.6)

    def describes(self, row: Row) -> bool:
        """Whether the row is plainly one of units, types or descriptions, or a ruled line."""
        cells = list(filled(row).values())
        words = {cell for place, cell in filled(row).items() if place in self.numeric and not is_value(cell)}
        # Among categories, `m` and `d` are as likely to be values.
        if known_share(row) > 0.5 and (words or known_share([cell for cell in cells if len(cell) > 3]) > 0.5):
            return True
        words = {word for word in words if not PLACEHOLDER.match(word)}
        is_ruled = not "".join(row).strip("-=: ")
        return is_ruled or (len(words) > 1 and words == set(cells)) or (len(words) > 2 and all(row[1:]))

    def is_note(self, row: Row, label_first: bool = False) -> bool:
        """Such as `# a comment` or `Source: the 2024 survey`, but not a row that has only its first cell."""
        first = row[0]
        if any(row[1:]):
            return bool(COMMENT.match(first)) and not self.is_data(row)
        out_of_place = 0 in self.numeric or (label_first and self.repeating.get(0, Counter())[first] <= 1)
        is_sentence = len(first.split()) >= 3 and not is_value(first)
        return not self.starts_with_prose and bool(NOTE.match(first) or (is_sentence and out_of_place))

    def is_total(self, row: Row, must_add_up: bool) -> bool:
        cells = filled(row)
        word = cells.pop(first := min(cells, default=0), "")
        if not TOTAL.fullmatch(word) or self.repeating.get(first, Counter())[word] > 1:
            return False
        # A firm can be called Total, but other rows then have larger amounts.
        amounts = [parse_numbers(pa.array([cells[at], *self.numeric[at]])) for at in cells.keys() & self.numeric]
        is_exceeded = bool(amounts) and all((abs(column) > abs(column[0])).any() for column in amounts)
        return all(map(is_value, cells.values())) and not (must_add_up and is_exceeded)
