"""Recording comparisons in MLflow."""
