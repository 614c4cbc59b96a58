"""Azul for two players."""
