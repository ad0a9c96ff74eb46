# Repeat rows at random until every class is as large as the largest.
_target_: evenhand.learning.remedies.oversample
