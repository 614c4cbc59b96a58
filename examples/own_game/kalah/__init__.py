"""Kalah with six pits a side and four seeds a pit."""
