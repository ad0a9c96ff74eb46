"""Only the import path that the champions of Evenhand 0.1.0 give to MLflow."""
