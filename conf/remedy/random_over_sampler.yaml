# Repeat rows at random; with `shrinkage`, add noise to the repeats.
_target_: imblearn.over_sampling.RandomOverSampler
sampling_strategy: auto
shrinkage: null
