"""Value networks and their training."""
