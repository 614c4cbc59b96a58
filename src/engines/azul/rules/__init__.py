"""The compiled position and its moves."""
