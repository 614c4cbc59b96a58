"""A user's own rows, as CSV or Parquet."""
