"""Othello, as an example of a game that lives outside Plyground."""
