"""Azul in the app."""
