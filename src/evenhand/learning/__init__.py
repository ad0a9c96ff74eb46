"""Learners, remedies, and one fit."""
