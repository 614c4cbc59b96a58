"""Match files: the readers of `.mat` and `.sgf`, the replay that checks them, and the writer."""
