# Leave out rows at random.
_target_: imblearn.under_sampling.RandomUnderSampler
sampling_strategy: auto
replacement: false
