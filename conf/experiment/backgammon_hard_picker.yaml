# @package _global_
# Teaches a picker what a network has learnt in a round of experiment=backgammon_hard:
#   python train.py experiment=backgammon_hard_picker model.init=PICKER data.net=NET data.dir=NEW_FOLDER
defaults:
  - override /model: backgammon_value
  - override /data: backgammon_hard

data:
  dir: ${required:data.dir}
  net: ${required:data.net}
  games: 2000
  ply: 0
  siblings: 6
model:
  init: ${required:model.init}
  features: points
  hidden: [128, 32]
  lr: 0.002
  sibling_loss: 3.0
  sparsity: 0.005
trainer:
  max_epochs: 2
  batch_size: 512
match: null
