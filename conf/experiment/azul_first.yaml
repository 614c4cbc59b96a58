# @package _global_
# The first step to the shipped Azul networks, from the classic engine's games:
# python train.py experiment=azul_first out=outputs/azul_first
defaults:
  - override /model: azul_64x16
  - override /trainer: scratch

seed: 1
data:
  games: 10000
  nodes: 1000
  td_lambda: 0.95
  engine: { search: { unfinished: true } }
model:
  features: bag
  value_mix: 1.0
trainer:
  threads: 1
match:
  nodes: 2000
