"""Any OpenSpiel game for two players that is zero-sum, sequential and of perfect information."""
