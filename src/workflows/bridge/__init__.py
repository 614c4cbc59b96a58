"""Bridge jobs that are not arenas."""
