defaults:
  - backgammon_selfplay
