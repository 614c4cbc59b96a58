"""Self-play from the positions that ordinary games seldom reach."""
