"""Boards and auctions as text."""
