# @package _global_
# Every model and the commonest remedies, then a search of the leading models' parameters.
models: [majority, softmax, softmax_shrunk, softmax_l1, softmax_elastic, softmax_gd, softmax_poly, ovr_logistic,
         ovo_logistic, ovr_hinge, ovr_squared_hinge, ovo_hinge, kernel_svm, knn, tree, mlp, bagging, random_forest,
         extra_trees, balanced_forest, adaboost, hist_boosting, xgboost, lightgbm, rusboost, easy_ensemble, voting]
remedies: [none, class_weight, oversample, undersample, smote, threshold,
           borderline_smote, adasyn, smote_tomek, smote_enn, cost_weight]
refits: 5
tuning:
  models: 3
  trials: 12  # for each model
plan:
  seconds: 2400
