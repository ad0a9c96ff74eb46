# Leave out rows at random until every class is as small as the smallest, or has `min_rows`.
_target_: evenhand.learning.remedies.undersample
min_rows: 5
