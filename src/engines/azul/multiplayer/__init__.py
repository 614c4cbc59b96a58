"""Azul for three and four: one seat at a time is evaluated, by a network or the classic terms."""
