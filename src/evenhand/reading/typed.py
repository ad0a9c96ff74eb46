"""Formats that a library reads into typed columns: Parquet, Stata, SPSS, SAS and libsvm."""

import io
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.dataset as ds

from evenhand.errors import UserError
from evenhand.reading.cells import plain
from evenhand.reading.frames import open_frame
from evenhand.reading.limits import check_shape, check_size
from evenhand.reading.names import distinct_names
from evenhand.reading.source import ReadRequest, Source, batch_rows
from evenhand.reading.text import TextFile, unpacked

STATISTICAL = {  # how each format begins, and pyreadstat's function for it
    rb"<stata_dta>|[\x66-\x73][\0-\x02]\x01\0": "read_dta",
    rb"\$FL[23]": "read_sav",
    rb"(?s).{40,50}SPSS PORT FILE": "read_por",
    rb"\0{12}\xc2\xea\x81\x60": "read_sas7bdat",
    rb"HEADER RECORD\*{7}LIB": "read_xport",
}
LIBSVM_ROW = re.compile(r"[-+]?\d[\d.,]*(\s+qid:\d+)?(\s+(0|[1-9]\d*):(?!0\d)[-+.\deE]+)*")
LIBSVM_LABEL = "column_0"


def parquet_parts(folder: Path) -> list[Path]:
    """Spark and others keep their own files, such as `_SUCCESS`, beside the parts."""
    files = (file for file in sorted(folder.rglob("*")) if file.is_file())
    return [file for file in files if not any(part[0] in "._" for part in file.relative_to(folder).parts)]


def open_parquet(request: ReadRequest) -> Source:
    path = request.path
    dataset = _open_folder(path) if path.is_dir() else ds.dataset(path)
    if request.whole:
        check_shape(path, dataset.count_rows(), len(dataset.schema))
        check_size(path, sum(group.total_byte_size for part in dataset.get_fragments() for group in part.row_groups))
    fields = dict(zip(distinct_names(dataset.schema.names), dataset.schema, strict=True))
    # Parquet itself keeps only categories of strings. pandas notes the others beside the table.
    noted = (dataset.schema.pandas_metadata or {}).get("columns", [])
    coded = {column.get("field_name") for column in noted if column["pandas_type"] == "categorical"}

    def batches() -> Iterator[pa.Table]:
        lean = ds.ParquetFragmentScanOptions(pre_buffer=False, use_buffered_stream=True)
        for part in dataset.get_fragments():
            for group in part.split_by_row_group(schema=dataset.schema):
                scan = group.to_batches(dataset.schema, batch_size=batch_rows(len(fields)), fragment_scan_options=lean)
                yield from (pa.table(batch.columns, names=list(fields)) for batch in scan)

    return Source(
        list(fields),
        batches,
        categorical=frozenset(n for n, f in fields.items() if f.name in coded or pa.types.is_dictionary(f.type)),
        strings=frozenset(n for n, f in fields.items() if plain(pa.nulls(0, f.type)).type == pa.string()),
    )


def _open_folder(folder: Path) -> ds.Dataset:
    """Subfolders such as `town=Paris` give a column, and so does a column that only some parts have."""
    if (folder / "_delta_log").exists():
        raise UserError(f"{folder} is a Delta table, whose parts include deleted rows. Export it as Parquet.")
    files = [str(file) for file in parquet_parts(folder)]
    layout = {"partitioning": ds.HivePartitioning.discover(), "partition_base_dir": str(folder)}
    try:
        dataset = ds.dataset(files, **layout)
        schemas = [dataset.schema, *(part.physical_schema for part in dataset.get_fragments())]
        return ds.dataset(files, pa.unify_schemas(schemas, promote_options="permissive"), **layout)
    except pa.ArrowException as error:
        raise UserError(f"{folder} is a folder, but not of one table's Parquet parts ({error}). Name a file.") from None


def open_statistical(request: ReadRequest, reader: str) -> Source:
    """A value that has a label is read as that label."""
    import pyreadstat

    try:
        with unpacked(request.path) as content:
            frame, about = getattr(pyreadstat, reader)(io.BytesIO(content.read()))
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise OSError(error) from None
    return open_frame(pyreadstat.set_value_labels(frame, about, formats_as_category=False))


def is_libsvm(head: str) -> bool:
    rows = _libsvm_rows(head)[:200]
    return all(map(LIBSVM_ROW.fullmatch, rows)) and any(":" in row for row in rows)


def open_libsvm(text: TextFile, request: ReadRequest) -> Source:
    """A feature that a row leaves out is zero, so a file for prediction has every feature that the model expects."""
    from sklearn.datasets import load_svmlight_file

    with text.open() as stream:
        rows = _libsvm_rows(stream.read())
    try:
        matrix = load_svmlight_file(io.BytesIO("\n".join(rows).encode()), zero_based=True)[0]
    except ValueError as error:
        raise UserError(f"{text.path.name} is not libsvm with one label a row ({error}). Export it again.") from None
    expected = [int(name[8:]) for name in request.expected if re.fullmatch(r"feature_\d+", name)]
    features = sorted({*np.unique(matrix.indices).tolist(), *expected})
    matrix.resize(len(rows), max(features, default=0) + 1)
    names, size = [LIBSVM_LABEL, *(f"feature_{index}" for index in features)], batch_rows(len(features))

    def batches() -> Iterator[pa.Table]:
        for start in range(0, len(rows), size):
            labels = [row.split(None, 1)[0] for row in rows[start : start + size]]  # as written: `+1`, not 1.0
            yield pa.table([labels, *matrix[start : start + size, features].toarray().T], names=names)

    return Source(names, batches, target=LIBSVM_LABEL)


def _libsvm_rows(content: str) -> list[str]:
    return [row for line in content.splitlines() if (row := line.partition("#")[0].strip())]
