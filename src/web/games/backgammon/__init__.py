"""Backgammon in the app."""
