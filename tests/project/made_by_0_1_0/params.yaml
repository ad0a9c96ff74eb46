# For another table, change `path` and `target`. `evenhand run --help` lists every setting.
data:
  path: data/raw/table.csv
  target: kind       # the label column; null means the last one

preset: default # quick, default or thorough
models: [softmax, tree] # names from conf/model/, such as [softmax, xgboost]; null means the preset's
remedies: [none, smote] # names from conf/remedy/, such as [none, smote]; null means the preset's

metric: f1_macro # what the champion is chosen by
champion: auto # auto (blends allowed), single, or a cell such as softmax+smote
costs: [] # such as [{truth: rare, predicted: common, cost: 5}]
require: [] # such as [{label: rare, recall: 0.9}]

split:
  test_size: 0.2
  folds: 2
  repeats: 1
seed: 0
jobs: 1 # worker processes; -1 means one for each core
