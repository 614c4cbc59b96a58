# @package _global_
# The shipped Azul network: the classic engine's games, learnt once.
defaults:
  - override /model: azul_64x16
  - override /trainer: scratch

seed: 1
trainer:
  threads: 1
