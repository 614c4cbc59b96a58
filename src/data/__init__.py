"""Training rows on disk: shards, their generation, and tables. Nothing here imports torch."""
