"""What every run shares: its folder, seeds, workers, tracking and report."""
