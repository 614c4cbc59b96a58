"""Dealing boards, choosing among them, and solving them double dummy."""
