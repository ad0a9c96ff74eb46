"""Test macro-F1 of the champion on fixed outer splits, through `evenhand run` and `evenhand predict`.

--peers reads stored scores (columns data, seed, peer, macro_f1, cpu_s). --rerun NAME=PYTHON runs a peer now, with the
interpreter of its own environment; see peer_run.py.
"""

import json
import sys
from pathlib import Path

import pandas as pd
from harness import EVENHAND, HERE, empty_folder, evenhand_run, show, table_arguments, tables, timed
from outer_split import outer_split
from sklearn.metrics import f1_score


def evenhand_score(table: Path, seed: int, overrides: list[str]) -> dict:
    train, test = outer_split(table, seed)
    with empty_folder() as folder:
        train.to_csv(folder / "train.csv", index=False)
        test.iloc[:, :-1].to_csv(folder / "test.csv", index=False)
        usage = evenhand_run(folder / "train.csv", *overrides, cwd=folder)
        predicting = timed(EVENHAND, "predict", "out/models/champion", "test.csv", "--out", "p.csv", cwd=folder)
        predicted = pd.read_csv(folder / "p.csv", dtype=str, keep_default_na=False)["prediction"]
    truth = test.iloc[:, -1]
    score = f1_score(truth, predicted, labels=sorted(set(truth)), average="macro")
    return {"peer": "evenhand", "macro_f1": score, "cpu_s": usage.cpu + predicting.cpu, "wall_s": usage.wall}


def peer_score(table: Path, seed: int, peer: str, python: str) -> dict:
    with empty_folder() as folder:
        timed(python, HERE / "peer_run.py", peer, table, seed, cwd=folder, env={"OMP_NUM_THREADS": "1"})
        lines = (folder / "log.txt").read_text(encoding="utf-8").splitlines()
    return json.loads(next(line for line in reversed(lines) if line.startswith('{"data"')))


def paired_lead(by_table: pd.DataFrame) -> pd.Series:
    return by_table.evenhand - by_table.drop(columns="evenhand").max(axis=1)


def main() -> None:
    parser = table_arguments(__doc__)
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    parser.add_argument("--set", nargs="+", default=[], metavar="KEY=VALUE", help="such as preset=quick")
    parser.add_argument("--peers", type=Path)
    parser.add_argument("--rerun", nargs="+", default=[], metavar="NAME=PYTHON")
    arguments = parser.parse_args()
    rows = []
    for name, table in tables(arguments).items():
        for seed in arguments.seeds:
            scores = [evenhand_score(table, seed, arguments.set)]
            scores += [peer_score(table, seed, *peer.split("=", 1)) for peer in arguments.rerun]
            rows += [{"data": name, "seed": seed} | score for score in scores]
            print(*rows[-len(scores) :], sep="\n", file=sys.stderr)
    results = pd.DataFrame(rows)
    if arguments.peers:
        stored = pd.read_csv(arguments.peers).merge(results[["data", "seed"]].drop_duplicates())
        results = pd.concat([results, stored[~stored.peer.isin(results.peer)]])
    by_table = results.pivot_table("macro_f1", "data", "peer")
    show(by_table)
    ours = results[results.peer == "evenhand"].set_index(["data", "seed"]).macro_f1.rename("ours")
    paired = results.join(ours, on=["data", "seed"]).eval("lead = ours - macro_f1")
    show(paired.groupby("peer")[["macro_f1", "lead", "cpu_s"]].mean())
    if results.peer.nunique() > 1:
        print("Mean lead over the best peer of each table:", round(paired_lead(by_table).mean(), 4))
        print("Worst lead over any peer on one table:", round(paired.groupby(["data", "peer"]).lead.mean().min(), 4))


if __name__ == "__main__":
    main()
