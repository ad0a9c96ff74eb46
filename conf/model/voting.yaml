# A vote of other models, each with the cell's remedy. It reuses their fits.
_target_: evenhand.learning.voting.Vote
_family_: voting
members: [softmax, random_forest, xgboost]
voting: soft  # soft averages probabilities; hard counts predictions
