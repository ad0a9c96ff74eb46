# Evenhand's pipeline. `configure` composes conf/ with params.yaml and writes each stage's own settings, so a stage
# runs again only when something that it reads has changed. Each also names its main keys of params.yaml, for
# `dvc status` and `dvc repro --dry`. `persist` keeps the last results when a stage fails.
stages:
  configure:
    cmd: python3 stage.py configure
    deps:
      - conf
      - src/evenhand/settings.py
      - src/evenhand/stage_settings.py
      - src/evenhand/project/configuration
      - src/evenhand/project/stages
    params:
      - params.yaml:
    outs:
      - data/settings: {persist: true}
      # Links. They change with your own classes and data.test_path, and break when a library is upgraded.
      - data/watched/own: {cache: false}
      - data/watched/libraries/evenhand: {cache: false}

  prepare:
    cmd: python3 stage.py prepare
    params: [data, split, seed]
    deps:
      - ${data.path}
      - data/settings/prepare.yaml
      - src/evenhand/reading
      - src/evenhand/table
      - src/evenhand/project/stages/prepare.py
    outs:
      - data/prepared

  split:
    cmd: python3 stage.py split
    params: [split, seed]
    deps:
      - data/prepared
      - data/settings/split.yaml
      - src/evenhand/reading
      - src/evenhand/table
      - src/evenhand/project/stages/split.py
    outs:
      - data/split

  resample:
    cmd: python3 stage.py resample
    params: [preset, remedies, seed]
    deps:
      - data/prepared
      - data/split
      - data/settings/resample.yaml
      - src/evenhand/reading
      - src/evenhand/table
      - src/evenhand/scoring
      - src/evenhand/deciding
      - src/evenhand/learning
      - src/evenhand/execution
      - src/evenhand/comparing
      - src/evenhand/project/stages/resample.py
    outs:
      - data/resampled

  train:
    cmd: python3 stage.py train
    params: [preset, models, remedies, seed]
    deps:
      - data/resampled
      - data/settings/train.yaml
      - src/evenhand/reading
      - src/evenhand/table
      - src/evenhand/scoring
      - src/evenhand/deciding
      - src/evenhand/learning
      - src/evenhand/execution
      - src/evenhand/comparing
      - src/evenhand/project/stages/train.py
    outs:
      - data/scores
      - data/training.json

  evaluate:
    cmd: python3 stage.py evaluate
    params: [metric, costs, require, seed]
    deps:
      - data/prepared
      - data/split
      - data/scores
      - data/settings/evaluate.yaml
      - src/evenhand/reading
      - src/evenhand/table
      - src/evenhand/scoring
      - src/evenhand/deciding
      - src/evenhand/learning
      - src/evenhand/execution
      - src/evenhand/comparing
      - src/evenhand/report/tables.py
      - src/evenhand/project/stages/evaluate.py
    outs:
      - data/evaluation
      - reports/leaderboard.csv: {cache: false, persist: true}
      - reports/per_class.csv: {cache: false, persist: true}
      - reports/predictions.parquet: {persist: true}
      - reports/scores.parquet: {persist: true}

  champion:
    cmd: python3 stage.py champion
    params: [metric, costs, require, champion, seed]
    deps:
      - data/prepared
      - data/split
      - data/scores
      - data/evaluation
      - data/settings/champion.yaml
      - src/evenhand/reading
      - src/evenhand/table
      - src/evenhand/scoring
      - src/evenhand/deciding
      - src/evenhand/learning
      - src/evenhand/execution
      - src/evenhand/comparing
      - src/evenhand/champion
      - src/evenhand/project/stages/champion.py
    outs:
      - data/verdict
      - models/champion: {persist: true}
      - reports/metrics.json: {cache: false, persist: true}

  report:
    cmd: python3 stage.py report
    params: [data, split, preset, models, remedies, metric, costs, require, champion, seed]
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
      - src/evenhand/reading
      - src/evenhand/table
      - src/evenhand/scoring
      - src/evenhand/deciding
      - src/evenhand/learning
      - src/evenhand/execution
      - src/evenhand/comparing
      - src/evenhand/champion
      - src/evenhand/comparison.py
      - src/evenhand/report
      - src/evenhand/project/stages/report.py
    outs:
      - reports/report.html: {persist: true}
      - reports/report.md: {cache: false, persist: true}
      - reports/data.json: {cache: false, persist: true}
      - reports/run.json: {cache: false, persist: true}
      - reports/segments.csv: {cache: false, persist: true}
      - reports/settings.yaml: {cache: false, persist: true}
      - reports/figures: {cache: false, persist: true}
      - reports/plots: {cache: false, persist: true}

  track:
    cmd: python3 stage.py track
    params: [data, split, preset, models, remedies, metric, costs, require, champion, seed]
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
      - src/evenhand/project/tracking
      - src/evenhand/project/stages/track.py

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
