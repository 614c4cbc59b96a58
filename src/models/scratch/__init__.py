"""A whole trainer in NumPy and Numba, without torch."""
