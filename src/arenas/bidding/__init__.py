"""`arena=bidding`: two bidders on the same deals, scored double dummy."""
