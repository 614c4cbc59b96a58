"""Positions and moves as JSON, text and pictures."""
