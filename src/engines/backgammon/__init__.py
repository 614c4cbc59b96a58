"""Backgammon for money, without the cube."""
