"""The doubling cube and the match score: what results are worth, and cubeful equities."""
