"""Wrote the champions beside it, and their answers. Run it with Evenhand 0.1.0 (commit e42af34) installed."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

HERE = Path(__file__).resolve().parent
SMALL = ["random_forest.n_estimators=4", "xgboost.n_estimators=3", "lightgbm.n_estimators=3", "adaboost.n_estimators=3"]
CHAMPIONS = {
    "vote": [
        "models=[voting]",
        "remedies=[none]",
        "model.voting.members=[softmax,random_forest,xgboost,lightgbm,adaboost]",
        *(f"model.{setting}" for setting in SMALL),
    ],
    "blend": [
        "models=[kernel_svm,adaboost,knn]",
        "remedies=[class_weight,threshold]",
        "model.adaboost.n_estimators=3",
        "data.drop=[remark,town]",
        "refits=1",
    ],
}


def table(rows: int, seed: int) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    label = random.choice(3, rows, p=[0.55, 0.3, 0.15])
    words = np.array(["late", "box", "wet", "fine", "torn", "lost", "heavy"])
    return pd.DataFrame(
        {
            "size": np.where(random.random(rows) < 0.1, np.nan, random.normal(label, 0.8).round(2)),
            "colour": random.choice(["red", "grün", "blue"], rows),
            "paid": random.random(rows) < 0.2 + 0.3 * label,
            "town": [f"town {number}" for number in random.integers(0, 45, rows) + 10 * label],
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 300, rows) + 40 * label, "D"),
            "remark": [" ".join(random.choice(words[own : own + 5], 6)) for own in label],
            "outcome": np.array(["no", ">50K", "010"])[label],
        }
    )


def evenhand(*arguments: object, cwd: str) -> None:
    subprocess.run([sys.executable, "-m", "evenhand", *map(str, arguments)], cwd=cwd, check=True)


if __name__ == "__main__":
    table(30, seed=1).to_csv(HERE / "rows.csv", index=False)
    for name, settings in CHAMPIONS.items():
        with tempfile.TemporaryDirectory() as work:
            table(240, seed=0).to_csv(Path(work, "table.csv"), index=False)
            evenhand("run", "data.path=table.csv", "out=out", "jobs=1", "split.folds=2", *settings, cwd=work)
            shutil.copytree(Path(work, "out/models/champion"), HERE / name, dirs_exist_ok=True)
            evenhand("predict", HERE / name, HERE / "rows.csv", "--out", HERE / f"{name}.csv", cwd=work)
