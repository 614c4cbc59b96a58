"""The play of the cards: by a network alone, or by solving layouts that fit what has been seen."""
