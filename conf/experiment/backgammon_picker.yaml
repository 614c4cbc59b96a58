# @package _global_
# The shipped picker, on the labels of experiment=backgammon_large:
#   python train.py experiment=backgammon_picker
defaults:
  - backgammon_large

seed: 15
model:
  features: points
  hidden: [128, 32]
  lr: 0.006
  sibling_loss: 3.0 # it only ever compares the moves of one roll
  equity_loss: 0.0
  sparsity: 0.005
trainer:
  max_epochs: 1
