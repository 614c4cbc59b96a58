"""Reading the JSON files that users hand in."""
