"""`search=device`: the cubeless search, and whole games, with every step on the GPU.

`choice` says when it is used, and loads neither torch nor Triton. The other modules load both.
"""
