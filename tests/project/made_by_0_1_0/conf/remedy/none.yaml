# The training rows as they are.
_target_: evenhand.learning.remedies.unchanged
