"""Cells become a typed table: its columns' kinds, findings about it, its splits and its encoding."""
