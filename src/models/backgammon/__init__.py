"""Backgammon's model."""
