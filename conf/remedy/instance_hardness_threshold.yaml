# Keep the rows of which a cross-validated forest is surest.
_target_: imblearn.under_sampling.InstanceHardnessThreshold
sampling_strategy: auto
cv: 5
