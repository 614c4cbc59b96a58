"""The searches that any game can use."""
