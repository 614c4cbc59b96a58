"""The match equity table, and what each result is worth with a cube and a score."""
