"""Cards, calls and auctions, as the Laws of Duplicate Bridge have them."""
