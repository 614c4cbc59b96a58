"""Whist with a short pack, as an example of a game with partners and hidden cards."""
