"""Matches and their verdicts."""
