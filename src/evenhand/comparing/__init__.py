"""The grid of models and remedies: its folds, its out-of-fold scores and its leaderboard."""
