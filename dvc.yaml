# Evenhand's pipeline. `configure` composes conf/ with params.yaml and writes each stage's own settings, so a stage
# runs again only when something that it reads has changed. `persist` keeps the last results when a stage fails.
stages:
  configure:
    cmd: python stage.py configure
    always_changed: true # it also digests what DVC cannot see, such as library versions and your own model classes
    deps:
      - conf
    params:
      - params.yaml:
    outs:
      - data/settings

  prepare:
    cmd: python stage.py prepare
    deps:
      - ${data.path}
      - data/settings/prepare.yaml
      - src/evenhand/data/assembly.py
      - src/evenhand/data/cells.py
      - src/evenhand/data/conventions.py
      - src/evenhand/data/dates.py
      - src/evenhand/data/files
      - src/evenhand/data/findings.py
      - src/evenhand/data/grouping.py
      - src/evenhand/data/identifiers.py
      - src/evenhand/data/kinds.py
      - src/evenhand/data/labels.py
      - src/evenhand/data/leaks.py
      - src/evenhand/data/limits.py
      - src/evenhand/data/names.py
      - src/evenhand/data/numbers.py
      - src/evenhand/data/preparation.py
      - src/evenhand/data/reading.py
      - src/evenhand/data/roles.py
      - src/evenhand/data/schema.py
      - src/evenhand/data/screening.py
      - src/evenhand/data/spellings.py
      - src/evenhand/data/table.py
      - src/evenhand/errors.py
      - src/evenhand/runtime/files.py
      - src/evenhand/runtime/paths.py
      - src/evenhand/runtime/stage_files/tables.py
      - src/evenhand/settings.py
      - src/evenhand/stages/prepare.py
    outs:
      - data/prepared

  split:
    cmd: python stage.py split
    deps:
      - data/prepared
      - data/settings/split.yaml
      - src/evenhand/data/cells.py
      - src/evenhand/data/dates.py
      - src/evenhand/data/findings.py
      - src/evenhand/data/names.py
      - src/evenhand/data/numbers.py
      - src/evenhand/data/schema.py
      - src/evenhand/data/spellings.py
      - src/evenhand/data/splitting.py
      - src/evenhand/data/stratifying.py
      - src/evenhand/data/table.py
      - src/evenhand/errors.py
      - src/evenhand/runtime/files.py
      - src/evenhand/runtime/paths.py
      - src/evenhand/runtime/stage_files/tables.py
      - src/evenhand/settings.py
      - src/evenhand/stages/split.py
    outs:
      - data/split

  resample:
    cmd: python stage.py resample
    deps:
      - data/prepared
      - data/split
      - data/settings/resample.yaml
      - src/evenhand/data/cells.py
      - src/evenhand/data/dates.py
      - src/evenhand/data/encoding.py
      - src/evenhand/data/findings.py
      - src/evenhand/data/names.py
      - src/evenhand/data/numbers.py
      - src/evenhand/data/schema.py
      - src/evenhand/data/spellings.py
      - src/evenhand/data/table.py
      - src/evenhand/errors.py
      - src/evenhand/learning/crossfit.py
      - src/evenhand/learning/estimators.py
      - src/evenhand/learning/fitting.py
      - src/evenhand/learning/inspection.py
      - src/evenhand/learning/learners/forest.py
      - src/evenhand/learning/preparation.py
      - src/evenhand/learning/remedies.py
      - src/evenhand/learning/rows.py
      - src/evenhand/learning/synthesis.py
      - src/evenhand/learning/targets.py
      - src/evenhand/runtime/files.py
      - src/evenhand/runtime/paths.py
      - src/evenhand/runtime/stage_files/folds.py
      - src/evenhand/runtime/stage_files/tables.py
      - src/evenhand/scoring/costs.py
      - src/evenhand/scoring/metrics.py
      - src/evenhand/settings.py
      - src/evenhand/stages/resample.py
    outs:
      - data/resampled

  train:
    cmd: python stage.py train
    deps:
      - data/resampled
      - data/settings/train.yaml
      - src/evenhand/data/encoding.py
      - src/evenhand/data/findings.py
      - src/evenhand/data/table.py
      - src/evenhand/errors.py
      - src/evenhand/learning/calibration.py
      - src/evenhand/learning/cells.py
      - src/evenhand/learning/choice.py
      - src/evenhand/learning/crossfit.py
      - src/evenhand/learning/estimators.py
      - src/evenhand/learning/fitting.py
      - src/evenhand/learning/heldout.py
      - src/evenhand/learning/inspection.py
      - src/evenhand/learning/judging.py
      - src/evenhand/learning/learners
      - src/evenhand/learning/remedies.py
      - src/evenhand/learning/rows.py
      - src/evenhand/learning/rules.py
      - src/evenhand/learning/synthesis.py
      - src/evenhand/learning/targets.py
      - src/evenhand/learning/training.py
      - src/evenhand/learning/tuning.py
      - src/evenhand/learning/verdict.py
      - src/evenhand/learning/voting.py
      - src/evenhand/runtime/cache.py
      - src/evenhand/runtime/engines/cluster.py
      - src/evenhand/runtime/engines/local.py
      - src/evenhand/runtime/engines/opening.py
      - src/evenhand/runtime/engines/progress.py
      - src/evenhand/runtime/files.py
      - src/evenhand/runtime/fingerprints.py
      - src/evenhand/runtime/fit_runner.py
      - src/evenhand/runtime/paths.py
      - src/evenhand/runtime/process.py
      - src/evenhand/runtime/project.py
      - src/evenhand/runtime/stage_files/folds.py
      - src/evenhand/runtime/stage_files/journal.py
      - src/evenhand/runtime/stage_files/results.py
      - src/evenhand/runtime/versions.py
      - src/evenhand/runtime/workers.py
      - src/evenhand/scoring
      - src/evenhand/settings.py
      - src/evenhand/stages/train.py
    outs:
      - data/scores
      - data/training.json

  evaluate:
    cmd: python stage.py evaluate
    deps:
      - data/prepared
      - data/split
      - data/scores
      - data/settings/evaluate.yaml
      - src/evenhand/data/cells.py
      - src/evenhand/data/dates.py
      - src/evenhand/data/encoding.py
      - src/evenhand/data/findings.py
      - src/evenhand/data/names.py
      - src/evenhand/data/numbers.py
      - src/evenhand/data/schema.py
      - src/evenhand/data/spellings.py
      - src/evenhand/data/table.py
      - src/evenhand/errors.py
      - src/evenhand/learning/calibration.py
      - src/evenhand/learning/cells.py
      - src/evenhand/learning/choice.py
      - src/evenhand/learning/crossfit.py
      - src/evenhand/learning/estimators.py
      - src/evenhand/learning/fitting.py
      - src/evenhand/learning/heldout.py
      - src/evenhand/learning/inspection.py
      - src/evenhand/learning/leaderboard.py
      - src/evenhand/learning/learners/forest.py
      - src/evenhand/learning/rows.py
      - src/evenhand/learning/rules.py
      - src/evenhand/learning/targets.py
      - src/evenhand/learning/verdict.py
      - src/evenhand/learning/voting.py
      - src/evenhand/runtime/engines/cluster.py
      - src/evenhand/runtime/engines/local.py
      - src/evenhand/runtime/engines/opening.py
      - src/evenhand/runtime/engines/parallel.py
      - src/evenhand/runtime/files.py
      - src/evenhand/runtime/paths.py
      - src/evenhand/runtime/process.py
      - src/evenhand/runtime/stage_files/folds.py
      - src/evenhand/runtime/stage_files/results.py
      - src/evenhand/runtime/stage_files/tables.py
      - src/evenhand/runtime/workers.py
      - src/evenhand/scoring
      - src/evenhand/settings.py
      - src/evenhand/stages/evaluate.py
    outs:
      - data/evaluation
      - reports/leaderboard.csv: {cache: false, persist: true}
      - reports/per_class.csv: {cache: false, persist: true}
      - reports/predictions.parquet: {persist: true}

  champion:
    cmd: python stage.py champion
    deps:
      - data/prepared
      - data/split
      - data/scores
      - data/evaluation
      - data/settings/champion.yaml
      - src/evenhand/data/cells.py
      - src/evenhand/data/dates.py
      - src/evenhand/data/encoding.py
      - src/evenhand/data/findings.py
      - src/evenhand/data/names.py
      - src/evenhand/data/numbers.py
      - src/evenhand/data/schema.py
      - src/evenhand/data/spellings.py
      - src/evenhand/data/table.py
      - src/evenhand/errors.py
      - src/evenhand/learning/building.py
      - src/evenhand/learning/calibration.py
      - src/evenhand/learning/cells.py
      - src/evenhand/learning/champion.py
      - src/evenhand/learning/choice.py
      - src/evenhand/learning/crossfit.py
      - src/evenhand/learning/estimators.py
      - src/evenhand/learning/fitting.py
      - src/evenhand/learning/heldout.py
      - src/evenhand/learning/importance.py
      - src/evenhand/learning/inspection.py
      - src/evenhand/learning/learners
      - src/evenhand/learning/preparation.py
      - src/evenhand/learning/remedies.py
      - src/evenhand/learning/rows.py
      - src/evenhand/learning/rules.py
      - src/evenhand/learning/synthesis.py
      - src/evenhand/learning/targets.py
      - src/evenhand/learning/verdict.py
      - src/evenhand/learning/voting.py
      - src/evenhand/runtime/engines/cluster.py
      - src/evenhand/runtime/engines/local.py
      - src/evenhand/runtime/engines/opening.py
      - src/evenhand/runtime/engines/parallel.py
      - src/evenhand/runtime/files.py
      - src/evenhand/runtime/paths.py
      - src/evenhand/runtime/process.py
      - src/evenhand/runtime/saved_model/card.py
      - src/evenhand/runtime/saved_model/store.py
      - src/evenhand/runtime/saved_model/trusted_types.py
      - src/evenhand/runtime/stage_files
      - src/evenhand/runtime/versions.py
      - src/evenhand/runtime/workers.py
      - src/evenhand/scoring
      - src/evenhand/settings.py
      - src/evenhand/stages/champion.py
    outs:
      - data/verdict
      - models/champion: {persist: true}
      - reports/metrics.json: {cache: false, persist: true}

  report:
    cmd: python stage.py report
    deps:
      - data/prepared
      - data/split
      - data/resampled
      - data/scores
      - data/training.json
      - data/evaluation
      - data/verdict
      - reports/leaderboard.csv
      - reports/per_class.csv
      - reports/metrics.json
      - data/settings/report.yaml
      - src/evenhand/data/findings.py
      - src/evenhand/errors.py
      - src/evenhand/report/charts/champion.py
      - src/evenhand/report/charts/comparison.py
      - src/evenhand/report/charts/grammar.py
      - src/evenhand/report/documents.py
      - src/evenhand/report/plots.py
      - src/evenhand/report/rendering.py
      - src/evenhand/report/results.py
      - src/evenhand/report/sections
      - src/evenhand/report/summary.py
      - src/evenhand/report/templates
      - src/evenhand/report/vega.py
      - src/evenhand/report/wording.py
      - src/evenhand/runtime/files.py
      - src/evenhand/runtime/paths.py
      - src/evenhand/runtime/process.py
      - src/evenhand/runtime/stage_files/journal.py
      - src/evenhand/runtime/versions.py
      - src/evenhand/runtime/workers.py
      - src/evenhand/scoring/costs.py
      - src/evenhand/scoring/metrics.py
      - src/evenhand/scoring/objective.py
      - src/evenhand/scoring/ranking.py
      - src/evenhand/settings.py
      - src/evenhand/stages/report.py
    outs:
      - reports/report.html: {persist: true}
      - reports/report.md: {cache: false, persist: true}
      - reports/data.json: {cache: false, persist: true}
      - reports/run.json: {cache: false, persist: true}
      - reports/figures: {cache: false, persist: true}
      - reports/plots: {cache: false, persist: true}

  track:
    cmd: python stage.py track
    deps:
      - data/prepared
      - data/scores
      - data/evaluation
      - data/verdict
      - models/champion
      - reports/leaderboard.csv
      - reports/per_class.csv
      - reports/predictions.parquet
      - reports/metrics.json
      - reports/data.json
      - reports/report.html
      - data/settings/track.yaml
      - src/evenhand/runtime/files.py
      - src/evenhand/runtime/paths.py
      - src/evenhand/runtime/process.py
      - src/evenhand/runtime/tracking/client.py
      - src/evenhand/runtime/tracking/program.py
      - src/evenhand/runtime/tracking/recorder.py
      - src/evenhand/runtime/tracking/records.py
      - src/evenhand/runtime/tracking/store.py
      - src/evenhand/runtime/tracking/view.py
      - src/evenhand/runtime/workers.py
      - src/evenhand/settings.py
      - src/evenhand/stages/track.py

params:
  - conf/model
  - conf/remedy
  - conf/preset

metrics:
  - reports/metrics.json

# The report stage writes each template beside its data.
plots:
  - Confusion matrix of the champion:
      template: reports/plots/confusion.vl.json
      x: predicted
      y: {reports/plots/confusion.csv: truth}
  - Precision against recall:
      template: reports/plots/precision_recall.vl.json
      x: recall
      y: {reports/plots/precision_recall.csv: precision}
  - Macro against weighted F1:
      template: reports/plots/macro_weighted.vl.json
      x: f1_weighted
      y: {reports/plots/macro_weighted.csv: f1_macro}
