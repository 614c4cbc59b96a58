"""The expectimax search and the values at its leaves."""
