"""What each subcommand of `evenhand` does."""
