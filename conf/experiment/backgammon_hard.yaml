# @package _global_
# One round in which a large backgammon network teaches itself hard positions:
#   python train.py experiment=backgammon_hard model.init=NET data.picker=PICKER
# Follow each round with experiment=backgammon_hard_picker, and the last with backgammon_merged.
defaults:
  - override /model: backgammon_value
  - override /data: backgammon_hard

data:
  games: 2500
  refresh_games: 125
  buffer_games: 1500
  reuse: 4.0
model:
  init: ${required:model.init}
  hidden: [512, 256, 128]
  lr: 0.0006
  final_lr_ratio: 0.2
  sibling_loss: 1.0
  equity_loss: 0.1
  sparsity: 0.002
trainer:
  max_epochs: 2
  batch_size: 1024
match: null
