"""The methods paragraph of a paper, made from a run."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from evenhand.findings import counted
from evenhand.learning import remedies
from evenhand.learning.importing import construct, resolve
from evenhand.learning.learners.forest import ACCELERATED, Forest
from evenhand.report.candidates import Candidate
from evenhand.report.paper.references import SOURCE_OF, cited_in
from evenhand.report.paper.resolved import import_path
from evenhand.report.results import Results
from evenhand.report.wording import joined
from evenhand.settings import BASELINE, NO_REMEDY, ModelSpec, RemedySpec
from evenhand.versions import installed

LIBRARIES = ("sklearn", "imblearn", "xgboost", "lightgbm")  # a class from elsewhere may only share a name with theirs
OWN_REMEDIES = {
    remedies.unchanged: "the rows as they are",
    remedies.class_weight: "row weights that fall with the size of the class",
    remedies.cost_weight: "row weights in proportion to the cost of misjudging the class",
    remedies.oversample: "random oversampling, as row weights where the learner takes them",
    remedies.undersample: "random undersampling",
}


@dataclass(frozen=True)
class Methods:
    text: str
    references: list[str]


def methods_paragraph(results: Results) -> Methods:
    parts = (_table, _protocol, _encoding, _compared, _exceptions, _scoring, _software)
    text = " ".join([*(sentence for part in parts for sentence in part(results)), *departures(results.finished)])
    return Methods(text, cited_in(text))


def departures(cells: list[Candidate]) -> list[str]:
    """Each sentence of the cells' notes once, after the models or remedies that it concerns."""
    concerned = defaultdict(list)
    for cell in cells:
        for sentence in filter(None, re.split(r"(?<=\.) (?=[A-Z])", cell.note)):
            concerned[sentence].append(cell)
    return sorted(f"For {_listed(_in_common(own, cells))}: {sentence}" for sentence, own in concerned.items())


def _in_common(own: list[Candidate], cells: list[Candidate]) -> list[str]:
    """What holds with no remedy is the model's doing, and what holds for every model is the remedy's."""
    used = {cell.remedy for cell in own}
    if NO_REMEDY in used:
        return sorted({cell.model for cell in own})
    return sorted(used if sum(cell.remedy in used for cell in cells) == len(own) else (cell.name for cell in own))


def _table(results: Results) -> Iterator[str]:
    table = results.table
    sizes = table.class_counts().values()
    yield (
        f"The table has {counted(len(table.labels), 'row')}, {counted(len(table.kinds), 'feature')} and "
        f"{len(sizes):,} classes of {min(sizes):,} to {max(sizes):,} rows."
    )


def _protocol(results: Results) -> Iterator[str]:
    split, repeats = results.split, results.split.folds[-1].repeat + 1
    folds = len(split.folds) // repeats
    rows = (
        f"{len(split.train):,} rows, with {len(split.test):,} more kept for a test" if len(split.test) else "all rows"
    )
    times = f"{repeats} repeats of " if repeats > 1 else ""
    yield f"Methods were compared by {times}{folds}-fold cross-validation on {rows} (seed {results.settings.seed})."
    if split.method:
        yield split.method


def _encoding(results: Results) -> Iterator[str]:
    yield (
        "Each fold's encoding and resampling were learned from its training rows alone. Numbers were centred on the "
        "median, which also filled gaps, drawn in at the tails by asinh, and standardised."
    )
    kinds = results.table.kinds.values()
    if "category" in kinds:
        models = results.settings.model.items()
        coded = [name for name, spec in models if spec.categories == "codes" and spec.family != BASELINE]
        but = f", but given as ordered codes to {_listed(coded)}" if coded else ""
        yield f"Categories were one-hot encoded{but}; those with many levels were also target-encoded, out of fold."
    if "text" in kinds:
        embedding = results.settings.text.embedding
        yield f"Text was encoded by its words and their pieces{f', and by {embedding}' if embedding else ''}."


def _compared(results: Results) -> Iterator[str]:
    settings = results.settings
    models, used = {cell.model for cell in results.scored}, {cell.remedy for cell in results.scored}
    learners = [f"{name} ({_learner(settings.model[name])})" for name in settings.models if name in models]
    yield f"The learners were {_listed(learners)}."
    treatments = [f"{name} ({_remedy(settings.remedy[name])})" for name in settings.remedies if name in used]
    yield f"The remedies for imbalance were {_listed(treatments)}."


def _exceptions(results: Results) -> Iterator[str]:
    if any(cell.tuned_from for cell in results.grid.cells):
        trials = counted(results.settings.tuning.trials, "random trial")
        yield f"The leading learners were also tuned, by {trials} each."
    if lost := len(results.scored) - len(results.finished):
        yield f"A race on the first fold left out {counted(lost, 'pair')} of a learner and a remedy."
    if failed := [cell.name for cell in results.failed]:
        yield f"These failed and have no score: {_listed(failed)}."


def _scoring(results: Results) -> Iterator[str]:
    weighted = " and weighted to the classes' shares in new rows" if results.verdict.shares else ""
    yield f"They were ranked by {results.metric_name} on the out-of-fold predictions, pooled over the folds{weighted}."


def _software(results: Results) -> Iterator[str]:
    version = defaultdict(str, installed("evenhand", "scikit-learn", "imbalanced-learn"))
    used = [f"scikit-learn {version['scikit-learn']} (Pedregosa et al. 2011)"]
    if any(remedies.samplers_of(spec, 0) for spec in results.settings.remedy.values()):
        used.append(f"imbalanced-learn {version['imbalanced-learn']} (Lemaître et al. 2017)")
    yield f"The software was Evenhand {version['evenhand']} with {_listed(used)}; settings.yaml lists every parameter."


def _learner(spec: ModelSpec) -> str:
    learner = construct(spec.target, spec.parameters, 0)
    if isinstance(learner, Forest):
        kind = ("bagged trees", "Breiman 1996") if learner.max_features is None else ("random forest", "Breiman 2001")
        return f"{kind[0]}{', grown by oneDAL on binned columns' if ACCELERATED else ''}; {kind[1]}"
    if getattr(learner, "solver", None) == "adam":
        return f"{type(learner).__name__} with Adam; Kingma and Ba 2014"
    if hasattr(inner := getattr(learner, "estimator", None), "fit"):
        return _with_sources([learner, inner], " of ")
    return _with_sources([step for _, step in getattr(learner, "steps", [("", learner)])], " then ")


def _remedy(spec: RemedySpec) -> str:
    if samplers := remedies.samplers_of(spec, 0):
        described = _with_sources(samplers, " then ")
    else:
        function = resolve(spec.target) if isinstance(spec.target, str) else spec.target
        described = next((text for own, text in OWN_REMEDIES.items() if own is function), import_path(function))
    return f"{described}, with the decision rule tuned on the other folds" if spec.tunes_rule else described


def _with_sources(parts: list[Any], link: str) -> str:
    names = [type(part).__name__ if import_path(part).startswith(LIBRARIES) else import_path(part) for part in parts]
    whole = link.join(names)
    return "; ".join(dict.fromkeys([whole, *(SOURCE_OF[name] for name in (*names, whole) if name in SOURCE_OF)]))


def _listed(items: list[str]) -> str:
    return joined(items, most=len(items))
