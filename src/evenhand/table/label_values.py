"""Classes are known by their text. Python callers get them back as the values that they gave."""

import numpy as np
import pandas as pd

from evenhand.reading.cells import from_pandas, tidy
from evenhand.settings import Section


class LabelValues(Section):
    values: list[bool | int | float | str]  # one for each class
    dtype: str

    @classmethod
    def of(cls, labels: pd.Series, classes: list[str]) -> "LabelValues":
        """A class that was spelled in several ways takes its commonest spelling."""
        counts = labels.value_counts()
        given = pd.Series(counts.index[counts > 0].tolist(), dtype=object)
        value_of = dict(zip(tidy(from_pandas(given)).to_pylist()[::-1], given[::-1], strict=True))
        values = pd.Series([value_of.get(label, label) for label in classes])
        if values.dtype.kind in "biuf":
            stored = getattr(labels.dtype, "numpy_dtype", labels.dtype)
            dtype = stored if isinstance(stored, np.dtype) and stored.kind in "biuf" else values.dtype
            return cls(values=values.tolist(), dtype=str(dtype))
        if pd.api.types.is_datetime64_dtype(values):
            return cls(values=[value.isoformat() for value in values], dtype=str(values.dtype))
        plain = [value if isinstance(value, bool | int | float) else str(value) for value in values]
        return cls(values=plain, dtype="object")

    def as_array(self) -> np.ndarray:
        return np.array(self.values, dtype=self.dtype)
