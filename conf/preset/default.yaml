# @package _global_
# The whole comparison.
models: [majority, softmax, softmax_shrunk, softmax_gd, ovr_logistic, ovo_logistic, ovr_hinge, kernel_svm, knn, tree,
         mlp, bagging, random_forest, extra_trees, adaboost, xgboost, lightgbm, voting]
remedies: [none, class_weight, oversample, undersample, smote, threshold]
plan:
  seconds: 160  # of one core, by estimate; well beyond that, all cells are compared on fewer rows
