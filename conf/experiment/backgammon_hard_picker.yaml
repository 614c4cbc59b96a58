# @package _global_
defaults:
  - override /model: backgammon_value
  - override /data: backgammon_hard

data:
  dir: ???
  net: ???
  games: 2000
  ply: 0
  siblings: 6
model:
  init: ???
  features: points
  hidden: [128, 32]
  lr: 0.002
  sibling_loss: 3.0
  sparsity: 0.005
trainer:
  max_epochs: 2
  batch_size: 512
match: null
