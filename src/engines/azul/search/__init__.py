"""Azul's alpha-beta searches."""
