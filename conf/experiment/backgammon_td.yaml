# @package _global_
# From random weights by self-play alone, without GNUBG: python train.py experiment=backgammon_td
defaults:
  - override /model: backgammon_value
  - override /data: backgammon_selfplay
  - override /engine@match.baseline: bg_net

model:
  lr: 0.002
trainer:
  max_epochs: 6
  batch_size: 1024
