# Always the commonest class: the score to beat.
_target_: sklearn.dummy.DummyClassifier
_family_: baseline
_categories_: codes
strategy: prior
