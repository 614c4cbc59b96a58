"""The two bridge networks: tricks, and the policy that judges calls."""
