"""Dealing boards, filtering them, and solving them double dummy."""
