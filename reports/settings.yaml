metric: f1_macro
beta: 2.0
costs: []
require: []
data:
  path: data/raw/page_blocks.csv
  target: block_type
  test_path: null
  sheet: null
  categorical: []
  text: []
  drop: []
  keep: []
  duplicates: auto
  group: null
  time: null
  independent: false
  prevalence: []
  segments: []
  encoding: null
  separator: null
  header: null
  decimal: null
  day_first: null
  label_case: auto
split:
  test_size: 0.2
  folds: 5
  repeats: 1
preset: default
models:
- majority
- softmax
- softmax_shrunk
- softmax_gd
- ovr_logistic
- ovo_logistic
- ovr_hinge
- kernel_svm
- knn
- tree
- mlp
- bagging
- random_forest
- extra_trees
- adaboost
- xgboost
- lightgbm
- voting
remedies:
- none
- class_weight
- oversample
- undersample
- smote
- threshold
champion: auto
refits: null
review:
  accuracy: null
text:
  embedding: null
registry:
  name: null
  promote: auto
plan:
  seconds: 160.0
race:
  rungs: []
  max_rows: null
tuning:
  trials: 0
  models: 3
seed: 0
model:
  majority:
    _target_: sklearn.dummy.DummyClassifier
    _family_: baseline
    _categories_: codes
    _sparse_: null
    _patience_: null
    _large_: {}
    _balances_itself_: false
    _max_rows_: null
    _search_: {}
    strategy: prior
    constant: null
    random_state: 0
  softmax:
    _target_: sklearn.linear_model.LogisticRegression
    _family_: softmax
    _categories_: onehot
    _sparse_: null
    _patience_: null
    _large_: {}
    _balances_itself_: false
    _max_rows_: null
    _search_:
      C:
        low: 0.01
        high: 100.0
        log: true
    C: 3.0
    solver: auto
    max_iter: 200
    tol: 0.0003
    class_weight: null
    dual: false
    fit_intercept: true
    intercept_scaling: 1
    l1_ratio: 0.0
    n_jobs: null
    penalty: deprecated
    random_state: 0
    verbose: 0
    warm_start: false
  softmax_shrunk:
    _target_: sklearn.linear_model.LogisticRegression
    _family_: softmax
    _categories_: onehot
    _sparse_: null
    _patience_: null
    _large_: {}
    _balances_itself_: false
    _max_rows_: null
    _search_: {}
    C: 0.03
    solver: auto
    max_iter: 200
    tol: 0.0003
    class_weight: null
    dual: false
    fit_intercept: true
    intercept_scaling: 1
    l1_ratio: 0.0
    n_jobs: null
    penalty: deprecated
    random_state: 0
    verbose: 0
    warm_start: false
  softmax_gd:
    _target_: sklearn.neural_network.MLPClassifier
    _family_: softmax
    _categories_: onehot
    _sparse_: true
    _patience_: null
    _large_: {}
    _balances_itself_: false
    _max_rows_: null
    _search_: {}
    hidden_layer_sizes: []
    learning_rate_init: 0.05
    batch_size: 512
    alpha: 0.01
    max_iter: 200
    tol: 0.001
    n_iter_no_change: 3
    activation: relu
    beta_1: 0.9
    beta_2: 0.999
    early_stopping: false
    epsilon: 1.0e-08
    learning_rate: constant
    max_fun: 15000
    momentum: 0.9
    nesterovs_momentum: true
    power_t: 0.5
    random_state: 0
    shuffle: true
    solver: adam
    validation_fraction: 0.1
    verbose: false
    warm_start: false
  ovr_logistic:
    _target_: sklearn.multiclass.OneVsRestClassifier
    _family_: reduction
    _categories_: onehot
    _sparse_: null
    _patience_: null
    _large_: {}
    _balances_itself_: false
    _max_rows_: null
    _search_: {}
    estimator:
      _target_: sklearn.linear_model.LogisticRegression
      C: 3.0
      class_weight: null
      dual: false
      fit_intercept: true
      intercept_scaling: 1
      l1_ratio: 0.0
      max_iter: 200
      n_jobs: null
      penalty: deprecated
      random_state: 0
      solver: auto
      tol: 0.0003
      verbose: 0
      warm_start: false
    n_jobs: null
    verbose: 0
  ovo_logistic:
    _target_: sklearn.multiclass.OneVsOneClassifier
    _family_: reduction
    _categories_: onehot
    _sparse_: null
    _patience_: null
    _large_: {}
    _balances_itself_: false
    _max_rows_: null
    _search_: {}
    estimator:
      _target_: sklearn.linear_model.LogisticRegression
      C: 3.0
      class_weight: null
      dual: false
      fit_intercept: true
      intercept_scaling: 1
      l1_ratio: 0.0
      max_iter: 200
      n_jobs: null
      penalty: deprecated
      random_state: 0
      solver: auto
      tol: 0.0003
      verbose: 0
      warm_start: false
    n_jobs: null
  ovr_hinge:
    _target_: sklearn.svm.LinearSVC
    _family_: reduction
    _categories_: onehot
    _sparse_: null
    _patience_: null
    _large_: {}
    _balances_itself_: false
    _max_rows_: null
    _search_:
      C:
        low: 0.01
        high: 30.0
        log: true
    loss: hinge
    C: 1.0
    tol: 0.1
    class_weight: null
    dual: auto
    fit_intercept: true
    intercept_scaling: 1
    max_iter: 1000
    multi_class: ovr
    penalty: l2
    random_state: 0
    verbose: 0
  kernel_svm:
    _target_: evenhand.learning.learners.kernel_svm.KernelSVM
    _family_: kernel
    _categories_: onehot
    _sparse_: null
    _patience_: null
    _large_: {}
    _balances_itself_: false
    _max_rows_: 100000
    _search_:
      C:
        low: 0.3
        high: 100.0
        log: true
      gamma:
        low: 0.1
        high: 5.0
        log: true
      kernel:
        choices:
        - rbf
        - exponential
    C: 4.0
    gamma: 0.7
    kernel: rbf
    exact_rows: 2500
    landmarks: 500
    exact: null
    random_state: 0
  knn:
    _target_: sklearn.neighbors.KNeighborsClassifier
    _family_: neighbours
    _categories_: onehot
    _sparse_: null
    _patience_: null
    _large_: {}
    _balances_itself_: false
    _max_rows_: 50000
    _search_:
      n_neighbors:
        low: 1
        high: 30
        log: true
      weights:
        choices:
        - uniform
        - distance
    n_neighbors: 5
    weights: uniform
    algorithm: auto
    leaf_size: 30
    metric: minkowski
    metric_params: null
    n_jobs: null
    p: 2
  tree:
    _target_: sklearn.tree.DecisionTreeClassifier
    _family_: tree
    _categories_: codes
    _sparse_: null
    _patience_: null
    _large_: {}
    _balances_itself_: false
    _max_rows_: null
    _search_:
      min_samples_leaf:
        low: 1
        high: 50
        log: true
    max_depth: null
    min_samples_leaf: 1
    ccp_alpha: 0.0
    class_weight: null
    criterion: gini
    max_features: null
    max_leaf_nodes: null
    min_impurity_decrease: 0.0
    min_samples_split: 2
    min_weight_fraction_leaf: 0.0
    monotonic_cst: null
    random_state: 0
    splitter: best
  mlp:
    _target_: sklearn.neural_network.MLPClassifier
    _family_: net
    _categories_: onehot
    _sparse_: null
    _patience_: null
    _large_:
      hidden_layer_sizes:
      - 256
      - 128
      learning_rate_init: 0.002
      batch_size: 256
      max_iter: 10
    _balances_itself_: false
    _max_rows_: null
    _search_:
      alpha:
        low: 0.001
        high: 1.0
        log: true
      learning_rate_init:
        low: 0.002
        high: 0.03
        log: true
    hidden_layer_sizes:
    - 96
    learning_rate_init: 0.01
    alpha: 0.03
    batch_size: 128
    max_iter: 80
    tol: 0.002
    n_iter_no_change: 4
    activation: relu
    beta_1: 0.9
    beta_2: 0.999
    early_stopping: false
    epsilon: 1.0e-08
    learning_rate: constant
    max_fun: 15000
    momentum: 0.9
    nesterovs_momentum: true
    power_t: 0.5
    random_state: 0
    shuffle: true
    solver: adam
    validation_fraction: 0.1
    verbose: false
    warm_start: false
  bagging:
    _target_: evenhand.learning.learners.forest.Forest
    _family_: bagging
    _categories_: codes
    _sparse_: null
    _patience_: null
    _large_: {}
    _balances_itself_: false
    _max_rows_: null
    _search_: {}
    n_estimators: 30
    max_features: null
    min_samples_leaf: 1
    max_depth: null
    max_leaf_nodes: null
    max_samples: 1.0
    min_samples_split: 2
    random_state: 0
  random_forest:
    _target_: evenhand.learning.learners.forest.Forest
    _family_: bagging
    _categories_: codes
    _sparse_: null
    _patience_: null
    _large_: {}
    _balances_itself_: false
    _max_rows_: null
    _search_:
      max_features:
        low: 0.1
        high: 0.8
      min_samples_leaf:
        low: 1
        high: 10
        log: true
    n_estimators: 60
    max_features: sqrt
    min_samples_leaf: 1
    max_depth: null
    max_leaf_nodes: null
    max_samples: 1.0
    min_samples_split: 2
    random_state: 0
  extra_trees:
    _target_: sklearn.ensemble.ExtraTreesClassifier
    _family_: bagging
    _categories_: codes
    _sparse_: null
    _patience_: null
    _large_: {}
    _balances_itself_: false
    _max_rows_: null
    _search_:
      max_features:
        low: 0.2
        high: 1.0
      min_samples_leaf:
        low: 1
        high: 8
        log: true
    n_estimators: 50
    max_features: 0.5
    min_samples_leaf: 1
    min_samples_split: 0.0001
    bootstrap: false
    ccp_alpha: 0.0
    class_weight: null
    criterion: gini
    max_depth: null
    max_leaf_nodes: null
    max_samples: null
    min_impurity_decrease: 0.0
    min_weight_fraction_leaf: 0.0
    monotonic_cst: null
    n_jobs: null
    oob_score: false
    random_state: 0
    verbose: 0
    warm_start: false
  adaboost:
    _target_: sklearn.ensemble.AdaBoostClassifier
    _family_: boosting
    _categories_: codes
    _sparse_: null
    _patience_: null
    _large_: {}
    _balances_itself_: false
    _max_rows_: null
    _search_: {}
    n_estimators: 40
    learning_rate: 0.7
    estimator:
      _target_: evenhand.learning.learners.sampled_tree.SampledTree
      max_depth: 4
      random_state: 0
      rows: 600
    random_state: 0
  xgboost:
    _target_: xgboost.XGBClassifier
    _family_: boosting
    _categories_: codes
    _sparse_: null
    _patience_: null
    _large_:
      _patience_: 15
      n_estimators: 600
      max_depth: 7
      learning_rate: 0.15
      colsample_bynode: 0.3
      min_child_weight: 1.0
      reg_lambda: 10.0
      subsample: 0.8
    _balances_itself_: false
    _max_rows_: null
    _search_:
      n_estimators:
        low: 50
        high: 200
        log: true
      max_depth:
        low: 2
        high: 9
      learning_rate:
        low: 0.05
        high: 0.3
        log: true
      colsample_bynode:
        low: 0.2
        high: 1.0
      min_child_weight:
        low: 0.05
        high: 5.0
        log: true
    n_estimators: 60
    max_depth: 5
    learning_rate: 0.2
    colsample_bynode: 0.4
    min_child_weight: 0.3
    max_bin: 256
    objective: binary:logistic
    base_score: null
    booster: null
    callbacks: null
    colsample_bylevel: null
    colsample_bytree: null
    device: null
    early_stopping_rounds: null
    enable_categorical: false
    eval_metric: null
    feature_types: null
    feature_weights: null
    gamma: null
    grow_policy: null
    importance_type: null
    interaction_constraints: null
    max_cat_threshold: null
    max_cat_to_onehot: null
    max_delta_step: null
    max_leaves: null
    missing: .nan
    monotone_constraints: null
    multi_strategy: null
    n_jobs: 1
    num_parallel_tree: null
    random_state: 0
    reg_alpha: null
    reg_lambda: null
    sampling_method: null
    scale_pos_weight: null
    subsample: null
    tree_method: null
    validate_parameters: null
    verbosity: null
  lightgbm:
    _target_: lightgbm.LGBMClassifier
    _family_: boosting
    _categories_: codes
    _sparse_: null
    _patience_: null
    _large_:
      _patience_: 20
      n_estimators: 800
      num_leaves: 48
      colsample_bytree: 0.4
      min_child_samples: 20
      reg_lambda: 5.0
    _balances_itself_: false
    _max_rows_: null
    _search_:
      num_leaves:
        low: 4
        high: 48
        log: true
      learning_rate:
        low: 0.03
        high: 0.2
        log: true
      colsample_bytree:
        low: 0.3
        high: 1.0
      min_child_samples:
        low: 2
        high: 50
        log: true
      extra_trees:
        choices:
        - false
        - true
    n_estimators: 150
    num_leaves: 20
    learning_rate: 0.1
    colsample_bytree: 0.5
    min_child_samples: 8
    reg_lambda: 0.5
    max_delta_step: 2.0
    force_col_wise: true
    verbose: -1
    boosting_type: gbdt
    class_weight: null
    importance_type: split
    max_depth: -1
    min_child_weight: 0.001
    min_split_gain: 0.0
    n_jobs: 1
    objective: null
    random_state: 0
    reg_alpha: 0.0
    subsample: 1.0
    subsample_for_bin: 200000
    subsample_freq: 0
    verbosity: -1
  voting:
    _target_: evenhand.learning.voting.Vote
    _family_: voting
    _categories_: onehot
    _sparse_: null
    _patience_: null
    _large_: {}
    _balances_itself_: false
    _max_rows_: null
    _search_: {}
    members:
    - softmax
    - random_forest
    - xgboost
    voting: soft
remedy:
  none:
    _target_: evenhand.learning.remedies.unchanged
    _tunes_rule_: false
    _max_rows_: null
  class_weight:
    _target_: evenhand.learning.remedies.class_weight
    _tunes_rule_: false
    _max_rows_: null
    power: 1.0
  oversample:
    _target_: evenhand.learning.remedies.oversample
    _tunes_rule_: false
    _max_rows_: null
  undersample:
    _target_: evenhand.learning.remedies.undersample
    _tunes_rule_: false
    _max_rows_: null
    min_rows: 5
  smote:
    _target_: evenhand.learning.synthesis.smote
    _tunes_rule_: false
    _max_rows_: null
    sampling_strategy: auto
    k_neighbors: 5
    _samplers_:
    - _target_: imblearn.over_sampling.SMOTE
      k_neighbors: 5
      random_state: 0
      sampling_strategy: auto
  threshold:
    _target_: evenhand.learning.remedies.unchanged
    _tunes_rule_: true
    _max_rows_: null
