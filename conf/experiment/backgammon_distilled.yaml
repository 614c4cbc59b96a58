# @package _global_
# The first step to the shipped backgammon network:
# python train.py experiment=backgammon_distilled out=outputs/backgammon_distilled
defaults:
  - override /model: backgammon_value

seed: 1
data:
  games: 100000
model:
  lr: 0.004
trainer:
  max_epochs: 4
  batch_size: 1024
