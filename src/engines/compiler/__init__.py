"""Compiling engine code with Numba, and keeping the machine code."""
