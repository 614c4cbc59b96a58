"""Bidding many deals at once by the rules, with compiled code doing all but the agreed tables."""
