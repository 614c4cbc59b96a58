"""The jobs that only backgammon has."""
