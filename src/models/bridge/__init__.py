"""The bridge networks: for tricks, for calls, for how calls are heard, and for cards."""
