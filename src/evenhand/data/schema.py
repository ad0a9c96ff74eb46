"""What training learned about the columns."""

import pandas as pd

from evenhand.errors import UserError
from evenhand.settings import Section


class Schema(Section):
    target: str
    classes: list[str]
    kinds: dict[str, str]

    def conform(self, raw: pd.DataFrame) -> pd.DataFrame:
        if missing := [name for name in self.kinds if name not in raw]:
            raise UserError(f"Missing columns: {missing}.")
        return pd.DataFrame(
            {
                name: pd.to_numeric(raw[name], errors="coerce").astype(float)
                if kind == "number"
                else raw[name].astype("str")
                for name, kind in self.kinds.items()
            }
        )

    def labels_of(self, raw: pd.DataFrame) -> pd.Series | None:
        return raw[self.target].astype("str").str.strip() if self.target in raw else None
