"""Formats that a library reads into typed columns: Parquet, Stata, SPSS, SAS and libsvm."""

import base64
import io
import re
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq

from evenhand.errors import UserError
from evenhand.reading.cells import TEXT_TYPES
from evenhand.reading.frames import open_frame
from evenhand.reading.names import distinct_names
from evenhand.reading.source import ReadRequest, Source, batch_rows, check_limits
from evenhand.reading.text import TextFile, unpacked

STATISTICAL = {  # how each format begins, and pyreadstat's function for it
    rb"<stata_dta>|[\x66-\x73][\0-\x02]\x01\0": "read_dta",
    rb"\$FL[23]": "read_sav",
    rb"(?s).{40,50}SPSS PORT FILE": "read_por",
    rb"\0{12}\xc2\xea\x81\x60": "read_sas7bdat",
    rb"HEADER RECORD\*{7}LIB": "read_xport",
}
LIBSVM_ROW = re.compile(r"[-+]?\d[\d.,]*(\s+qid:\d+)?(\s+(0|[1-9]\d*):(?!0\d)[-+.\deE]+)*")


def is_parquet(path: Path) -> bool:
    return path.is_dir() or re.match(rb"PAR1[\0-\x08\x0e-\x1f]", pa.input_stream(path, None).read(5)) is not None


def open_parquet(request: ReadRequest) -> Source:
    """A file, or a folder of parts. A subfolder such as `town=Paris` gives a column."""
    path = request.path
    if set(map(is_parquet, parts(path))) != {True} or (path / "_delta_log").exists():  # Delta keeps deleted rows
        raise UserError(f"{path} is a folder, but not of plain Parquet parts. Give the path of the table's file.")
    found = ds.dataset(path, partitioning="hive")
    files = list(found.get_fragments())
    if request.whole:
        size = sum(group.total_byte_size for file in files for group in file.row_groups)
        check_limits(path, found.count_rows(), len(found.schema), size)
    schema = pa.unify_schemas([found.schema, *(file.physical_schema for file in files)], promote_options="permissive")
    fields = dict(zip(distinct_names(schema.names), schema, strict=True))
    coded = _coded(files[0])

    def batches() -> Iterator[pa.Table]:
        for file in files:  # a dataset's own scan would hold a whole row group
            keys = ds.get_partition_keys(file.partition_expression)
            with pq.ParquetFile(file.path, pre_buffer=False, buffer_size=1 << 16) as part:
                for batch in part.iter_batches(batch_rows(len(fields))):
                    own = dict(zip(batch.column_names, batch.columns, strict=True))
                    lacking = {name: pa.repeat(keys.get(name), len(batch)) for name in schema.names if name not in own}
                    yield pa.table(own | lacking).select(schema.names).cast(schema).rename_columns(list(fields))

    return Source(
        list(fields),
        batches,
        categorical=frozenset(name for name, field in fields.items() if field.name in coded),
        strings=frozenset(name for name, field in fields.items() if field.type in TEXT_TYPES),
    )


def parts(path: Path) -> list[Path]:
    """The files of a table, without those such as `_SUCCESS` that lie beside them."""
    return [Path(file) for file in ds.dataset(path, pa.schema([])).files] if path.is_dir() else [path]


def _coded(file: ds.ParquetFileFragment) -> set[str]:
    """Parquet has no categories of numbers, but Arrow stores its own types beside the table."""
    stored = (file.metadata.metadata or {}).get(b"ARROW:schema")
    schema = pa.ipc.read_schema(pa.py_buffer(base64.b64decode(stored))) if stored else file.physical_schema
    numbered = [name for name, key in ds.get_partition_keys(file.partition_expression).items() if isinstance(key, int)]
    return {*numbered, *(field.name for field in schema if pa.types.is_dictionary(field.type))}


def open_statistical(path: Path, reader: str) -> Source:
    """A value that has a label is read as that label."""
    import pyreadstat

    try:
        with unpacked(path) as content:
            frame, about = getattr(pyreadstat, reader)(io.BytesIO(content.read()))
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise OSError(error) from None
    return open_frame(pyreadstat.set_value_labels(frame, about, formats_as_category=False))


def is_libsvm(text: TextFile) -> bool:
    rows = [row for line in text.head.split("\n", 200)[:200] if (row := line.partition("#")[0].strip())]
    return all(map(LIBSVM_ROW.fullmatch, rows)) and ":" in "".join(rows)


def open_libsvm(text: TextFile) -> Source:
    """A feature that a row leaves out is zero, so a file for prediction has every feature that the model expects."""
    from sklearn.datasets import load_svmlight_file

    rows = [line for _, line in text.lines() if not line.startswith("#")]
    try:
        matrix = load_svmlight_file(io.BytesIO("\n".join(rows).encode()), zero_based=True)[0]
    except ValueError as error:
        raise UserError(f"{text.name} is not libsvm with one label a row ({error}). Export it again.") from None
    expected = [int(name[8:]) for name in text.request.expected if re.fullmatch(r"feature_\d+", name)]
    features = sorted({*matrix.indices.tolist(), *expected})
    matrix.resize(len(rows), features[-1] + 1)
    names, size = ["column_0", *(f"feature_{index}" for index in features)], batch_rows(len(features))

    def batches() -> Iterator[pa.Table]:
        for start in range(0, len(rows), size):
            labels = [row.split(None, 1)[0] for row in rows[start : start + size]]  # as written: `+1`, not 1.0
            yield pa.table([labels, *matrix[start : start + size, features].toarray().T], names=names)

    return Source(names, batches, target=names[0])
