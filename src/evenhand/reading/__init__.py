"""A file or a frame becomes columns of cells. Nothing else knows about formats."""
