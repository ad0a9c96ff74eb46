"""Checking a later file against what a champion remembers of its training."""
