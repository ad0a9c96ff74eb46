"""File formats. Each reader gives column names and batches of cells, and leaves their meaning alone."""
