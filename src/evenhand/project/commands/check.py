"""`evenhand check`: has a new file drifted, do the scores still hold, and is another champion better?"""

from collections.abc import Sequence
from pathlib import Path

from evenhand.champion.store import load_champion
from evenhand.errors import UserError
from evenhand.monitoring.checkup import check_up
from evenhand.monitoring.new_table import read_new_table
from evenhand.reading.source import ReadRequest
from evenhand.report.check_page import answers, write_check
from evenhand.table.new_rows import open_rows

ALARM = 3


def run(
    model_dir: Path,
    file: Path,
    out: Path,
    against: Path | None = None,
    sheet: str | None = None,
    trust: Sequence[str] = (),
) -> int:
    """Returns the exit status."""
    if any(place.is_file() for place in (out, *out.parents)):
        raise UserError(f"--out must name a folder, and {out} cannot be one: a file is in the way.")
    request = ReadRequest(file, sheet=sheet)
    predictors = [load_champion(folder, trust) for folder in (model_dir, against) if folder]
    checkup = check_up(*(read_new_table(own, open_rows(request, own.schema)) for own in predictors))
    write_check(checkup, file.name, out)
    print(*(" ".join(answer) for answer in answers(checkup)), *checkup.notes, sep="\n")
    print(f"Wrote {out / 'check.html'} and {out / 'check.json'}")
    return ALARM if checkup.alarm else 0
