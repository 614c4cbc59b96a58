"""The Hydra configuration of every command."""
