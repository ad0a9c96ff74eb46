import pytest

from evenhand.table.intake import Intake, NewRows


@pytest.fixture
def read_frame():
    return lambda frame, schema: next(Intake(schema).read(NewRows.of(frame))).features
