"""Positions, moves and matches as text and pictures."""
