"""Connect Four, the worked example of a compiled game."""
