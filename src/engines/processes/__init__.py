"""Child processes, and the time that they and their parent use."""
