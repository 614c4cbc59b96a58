"""Bridge bidding: cards, auctions, scoring, and the bidders that the arena compares."""
