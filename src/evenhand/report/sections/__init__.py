"""Each module turns the results into the sentences and rows of one section, as plain data."""
