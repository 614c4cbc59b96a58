"""The CPU back end: quantised networks, evaluated with vector instructions."""
