"""Training data: its generation, its shards and the batches read from them."""
