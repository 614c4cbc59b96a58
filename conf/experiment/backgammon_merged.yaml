# @package _global_
# Rounds of experiment=backgammon_hard cost a little in ordinary positions. So the network from
# before them learns the hard positions from the one after them, and the ordinary ones from itself:
#   python train.py experiment=backgammon_merged model.init=BEFORE data.net=AFTER data.dir=NEW_FOLDER
defaults:
  - override /model: backgammon_value
  - override /data: backgammon_hard

data:
  dir: ${required:data.dir}
  net: ${required:data.net}
  opening_net: ${model.init}
  games: 60000
  generated: 0.4
  ply: 0
  siblings: 4
model:
  init: ${required:model.init}
  hidden: [512, 256, 128]
  lr: 0.0005
  sibling_loss: 1.0
  equity_loss: 0.3
  sparsity: 0.002
trainer:
  max_epochs: 2
  batch_size: 1024
match: null
