# Exact SVMs where the folds train on at most `exact_rows` rows; above that, a least-squares SVM on Nyström features.
# The champion uses the method that the folds did.
_target_: evenhand.learning.learners.kernel_svm.KernelSVM
_family_: kernel
_max_rows_: 100000
_search_:
  C: {low: 0.3, high: 100.0, log: true}
  gamma: {low: 0.1, high: 5.0, log: true}
  kernel: {choices: [rbf, exponential]}
C: 4.0
gamma: 0.7
kernel: rbf
exact_rows: 2500
landmarks: 500
