# The fit of `none`, with its decision rule tuned on other folds.
_target_: evenhand.learning.remedies.unchanged
_tunes_rule_: true
