"""The tree search for a network with a policy head: Gumbel AlphaZero, or PUCT.

Shapes: S seats, M moves of a position, A the game's actions, F features, K network outputs.
"""
