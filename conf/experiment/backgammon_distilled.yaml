# @package _global_
# A network taught by GNUBG, and the first step to experiment=backgammon_shipped:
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
