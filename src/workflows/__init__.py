"""What joins data, training and matches."""
