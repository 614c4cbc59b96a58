"""Backgammon for money and in matches, with the cube or without."""
