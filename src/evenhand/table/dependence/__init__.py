"""Finding out whether rows are independent, where the user has named neither a group nor a time."""
