"""The champion on disk, and predicting with it."""
