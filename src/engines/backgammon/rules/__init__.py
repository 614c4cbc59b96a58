"""The board and the legal moves."""
