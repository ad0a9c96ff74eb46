"""A file of new rows for a trained schema, through the same readers as the training file."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from evenhand.errors import UserError
from evenhand.reading.cells import as_text, plain
from evenhand.reading.names import match_names
from evenhand.reading.opening import open_source
from evenhand.reading.source import ReadRequest, Source
from evenhand.table.intake import Intake, NewRows
from evenhand.table.notation import Notation
from evenhand.table.schema import Schema


def open_rows(request: ReadRequest, schema: Schema) -> NewRows:
    """Its batches have a row for each data row. Columns that are not in use keep their exact text."""
    expected = [*schema.needed, schema.target]
    request = replace(
        request,
        expected=expected,
        usual_sheet=schema.sheet,
        usual_encoding=schema.encoding,
        usual_separator=schema.separator,
        usual_target=schema.target,
        usual_headings=schema.headings,
        reader=schema.reader,
    )
    source, names = _open_named(request, schema)
    spelled = match_names([*expected, *schema.file_columns], names)
    schema.require(spelled, request.path.name)
    used = {spelled[name] for name in schema.needed}
    unused = [place for place, name in enumerate(names) if name not in used]

    def batches() -> Iterator[pa.Table]:
        for batch in source.batches():
            columns = batch.columns
            for place in unused:
                columns[place] = as_text(plain(columns[place]))
            yield pa.table(columns, names=names)

    return NewRows(batches, source.decimal, source.findings)


def read_whole(request: ReadRequest, schema: Schema) -> tuple[pd.DataFrame, pd.Series | None]:
    """A file's typed features, and its labels if it has their column."""
    intake = Intake(schema)
    batches = list(intake.read(open_rows(request, schema)))
    intake.refuse_ruined()
    labels = [own for batch in batches if (own := schema.labels_of(batch.written)) is not None]
    features = pd.concat((batch.features for batch in batches), ignore_index=True)
    return features, pd.concat(labels, ignore_index=True) if labels else None


def _open_named(request: ReadRequest, schema: Schema) -> tuple[Source, list[str]]:
    """A file that has none of the expected names is taken to have the training file's columns, in order."""
    source = open_source(request)
    if source.named and match_names(request.expected, source.names):
        return source, source.names
    names = schema.names_by_position(len(source.names))
    if names is None and not source.named:
        raise UserError(
            f"{request.path.name} has no header and {len(source.names)} columns, where the training file had "
            f"{len(schema.file_columns)}. Add a header that names them: {', '.join(schema.needed[:30])}."
        )
    if names is None or not source.named:
        return source, names or source.names
    # A file of a row or two gives no sign of whether it starts with a header, but the schema does.
    first = dict(zip(names, source.names, strict=True))
    if any(_is_known(first[name], schema.notation(name), kind) for name, kind in schema.kinds.items() if name in first):
        return open_source(replace(request, header=False)), names
    return source, source.names if schema.named else names


def _is_known(cell: str, notation: Notation, kind: str) -> bool:
    if kind not in ("number", "date"):
        return cell in notation.known
    notation = notation.model_copy(update={"day_first": True})  # either order will do
    return not np.isnan(notation.read(pa.array([cell]), kind, cell)[0])
