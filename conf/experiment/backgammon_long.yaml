# @package _global_
# One long round, in which a network teaches itself the hard positions, and learns the ordinary ones
# from the 1-ply search of the network that experiment=backgammon_tuned made:
#   python train.py experiment=backgammon_long model.init=NET data.picker=PICKER data.opening_net=TUNED
defaults:
  - backgammon_hard
  - _self_

seed: 41
data:
  games: 100000
  generated: 0.5
  siblings: 3
  refresh_games: 500
  buffer_games: 10000
  reuse: 2.0
model:
  lr: 0.0004
  final_lr_ratio: 0.0
  equity_loss: 0.2
trainer:
  max_epochs: 10
