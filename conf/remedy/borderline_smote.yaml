# imbalanced-learn's BorderlineSMOTE: points from the rows that lie near another class.
_target_: evenhand.learning.synthesis.smote
variant: borderline
sampling_strategy: auto
k_neighbors: 5
m_neighbors: 10
kind: borderline-1
