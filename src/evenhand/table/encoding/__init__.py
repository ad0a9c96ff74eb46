"""Typed columns become numbers, in the forms that suit different learners. All is learned from training rows alone."""

from evenhand.table.encoding.categories import MOST_LEVELS
from evenhand.table.encoding.encoder import Encoder
from evenhand.table.encoding.layout import Encoded, Layout

__all__ = ["MOST_LEVELS", "Encoded", "Encoder", "Layout"]
