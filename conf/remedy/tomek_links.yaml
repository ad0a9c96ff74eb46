# Remove the larger classes' rows from pairs of nearest rows that differ in class.
_target_: imblearn.under_sampling.TomekLinks
sampling_strategy: auto
