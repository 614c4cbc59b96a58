"""The training data of the bridge networks: solved deals, and rollouts of calls."""
