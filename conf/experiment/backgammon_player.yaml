# @package _global_
# The first step to the shipped backgammon networks: a small one that plays their games quickly.
# With PLYGROUND_PURETD set:
#   python gendata.py data=backgammon_puretd games=8000 seed=11 out=data/backgammon_seed
#   python train.py experiment=backgammon_player out=outputs/backgammon_player
defaults:
  - override /model: backgammon_value
  - override /data: backgammon_puretd

seed: 12
data:
  dir: data/backgammon_seed
  games: 8000
model:
  hidden: [128, 32]
  lr: 0.006
  sparsity: 0.005
trainer:
  max_epochs: 5
