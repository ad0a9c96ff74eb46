"""A sweep's jobs and their results."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import PurePath

from evenhand.files import read_csv, read_json
from evenhand.report.candidates import Candidate, Judged, candidates_of
from evenhand.report.results import Row
from evenhand.settings import SweepJob

SEED = "seed"
TABLE_KEYS = ("data.path", "data.sheet", "data.target", "data.test_path")
COMMON_METRIC = "f1_macro"


@dataclass(frozen=True)
class Job:
    folder: str
    varied: dict[str, str]
    table: str  # names its data set
    metric: str
    champion: str
    expected: dict[str, float]
    cells: list[Candidate]  # those scored on every fold
    failed_cells: list[Candidate]

    def label(self, keys: Collection[str]) -> str:
        return " ".join(f"{key}={value}" for key, value in self.varied.items() if key in keys)


@dataclass(frozen=True)
class Sweep(Judged):
    jobs: list[Job]
    failed: list[SweepJob]

    @property
    def keys(self) -> list[str]:
        return list(self.jobs[0].varied)

    @property
    def choices(self) -> list[str]:
        """The varied settings that one could choose between, unlike a seed or a data set."""
        return [key for key in self.keys if key not in (SEED, *TABLE_KEYS)]

    @property
    def tables(self) -> list[str]:
        return list(dict.fromkeys(job.table for job in self.jobs))

    @property
    def ranked(self) -> list[Job]:
        """Best first within each data set."""
        tables = self.tables
        return sorted(self.jobs, key=lambda job: (tables.index(job.table), -self.sign * self.score(job)))

    def by_metric(self) -> list["Sweep"]:
        """The jobs of each metric as a sweep of their own, where the metric was varied."""
        if "metric" not in self.keys or {"beta", "costs"} & set(self.keys):
            return [self]
        metrics = dict.fromkeys(job.metric for job in self.jobs)
        return [Sweep(metric, [job for job in self.jobs if job.metric == metric], []) for metric in metrics]

    def score(self, job: Job) -> float:
        return job.expected[self.metric]

    def table(self) -> list[Row]:
        names = dict.fromkeys((self.metric, f"{self.metric}_low", f"{self.metric}_high", "f1_macro", "f1_weighted"))
        done = [
            {"job": job.folder, **job.varied, "status": "ok", "note": "", "champion_name": job.champion}
            | {f"expected_{name}": job.expected[name] for name in names}
            for job in self.ranked
        ]
        return done + [{"job": j.folder.name, **j.varied, "status": "failed", "note": j.error} for j in self.failed]


def read_sweep(jobs: list[SweepJob]) -> Sweep:
    done = [job for job in jobs if not job.error]
    read = [_read_job(job, table) for job, table in zip(done, _table_names(done), strict=True)]
    return Sweep(_common_metric(read), read, [job for job in jobs if job.error])


def _common_metric(jobs: list[Job]) -> str:
    """Jobs that measure different things can be compared only by a metric that means the same in all."""
    metric, varied = jobs[0].metric, jobs[0].varied
    redefined = ("beta" in varied and "beta" in metric) or ("costs" in varied and metric == "cost")
    return COMMON_METRIC if redefined or any(job.metric != metric for job in jobs) else metric


def _read_job(job: SweepJob, table: str) -> Job:
    champion = read_json(job.folder / "reports" / "metrics.json")["champion"]
    board = read_csv(job.folder / "reports" / "leaderboard.csv", text=["model", "remedy", "note", "family"])
    rows = candidates_of(board)
    cells = [cell for cell in rows if cell.finished]
    failed = [replace(cell, note=f"Failed with {cell.note}") for cell in rows if cell.status == "failed"]
    metric = read_json(job.folder / "reports" / "run.json")["metric"]
    return Job(job.folder.name, job.varied, table, metric, champion["name"], champion["expected"], cells, failed)


def _table_names(jobs: list[SweepJob]) -> list[str]:
    """Files go by their bare names, unless two would then be taken for one."""
    parts = [[job.varied[key] for key in TABLE_KEYS if key in job.varied] for job in jobs]
    full = [", ".join(own) for own in parts]
    if "data.path" not in jobs[0].varied:
        return full
    short = [", ".join([PurePath(own[0]).name.partition(".")[0], *own[1:]]) for own in parts]
    return short if len(set(short)) == len(set(full)) else full
