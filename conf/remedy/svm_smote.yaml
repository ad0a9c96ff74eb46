# Points around the support vectors of an SVM.
_target_: imblearn.over_sampling.SVMSMOTE
sampling_strategy: auto
k_neighbors: 5
m_neighbors: 10
out_step: 0.5
