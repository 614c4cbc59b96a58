"""The arenas that only backgammon has."""
