import numpy as np
import pandas as pd
import pytest

from evenhand.data.preparation import prepare
from evenhand.data.reading import read_batches
from evenhand.settings import DataSettings


@pytest.fixture
def save(tmp_path):
    def write(content, name="table.csv"):
        path = tmp_path / name
        if isinstance(content, dict | pd.DataFrame):
            content = pd.DataFrame(content).to_csv(index=False, lineterminator="\n")
        path.write_bytes(content.encode("utf-8") if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def prepared(save):
    """Prepares a path, or text, bytes or columns that are first saved as a file."""

    def run(content, **settings):
        path = content if hasattr(content, "is_file") else save(content)
        return prepare(DataSettings(path=str(path), **settings))

    return run


@pytest.fixture
def conformed(save):
    def run(content, schema):
        path = content if hasattr(content, "is_file") else save(content, "new.csv")
        return pd.concat(schema.conform(batch) for batch in read_batches(path, schema))

    return run


@pytest.fixture
def noise():
    """A table in which `x` says nothing about `label`, with whatever other columns a test adds."""

    def make(rows=200, **columns):
        random = np.random.default_rng(0)
        labels = random.choice(["a", "b", "c"], rows, p=[0.6, 0.3, 0.1])
        return pd.DataFrame({"x": random.normal(size=rows).round(6), "label": labels}).assign(**columns)

    return make
