# @package _global_
# The best model soonest: the likeliest winners race, and clear losers stop.
models: [majority, softmax, softmax_shrunk, kernel_svm, random_forest, extra_trees, xgboost]
remedies: [none, class_weight, threshold]
refits: 1
race:
  rungs: [3000, 20000]  # training rows in each heat, on the first fold
  max_rows: 100000  # training rows in the final; every rare row is kept
plan:
  seconds: 30  # of one core, by estimate, for the final
