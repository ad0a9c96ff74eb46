"""Evenhand runs in other people's programs, and leaves them as it found them."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def leaving_no_trace() -> Iterator[None]:
    """Libraries warn, and set environment variables and warning filters as they are imported. None of it gets out."""
    before = dict(os.environ)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        for name in os.environ.keys() - before.keys():
            del os.environ[name]
        os.environ.update({name: value for name, value in before.items() if os.environ.get(name) != value})
