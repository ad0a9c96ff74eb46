"""Running tasks side by side."""
