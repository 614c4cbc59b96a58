"""Sets of hands: the constraints that rules are written in, and the readings of calls."""
