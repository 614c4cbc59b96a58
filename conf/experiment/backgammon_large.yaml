# @package _global_
# The large backgammon network, from fresh weights on PureTD's labels (6.7 GB).
# After experiment=backgammon_player:
#   python gendata.py data=backgammon_puretd net=outputs/backgammon_player/net.safetensors \
#       games=400000 seed=13 out=data/backgammon_labels
#   python train.py experiment=backgammon_large out=outputs/backgammon_large
defaults:
  - override /model: backgammon_value
  - override /data: backgammon_puretd

seed: 14
data:
  dir: data/backgammon_labels
  games: 400000
model:
  hidden: [512, 256, 128]
  lr: 0.002
  sibling_loss: 0.3 # the search compares unrelated positions, so plain accuracy counts most
  equity_loss: 0.1
  sparsity: 0.002
trainer:
  max_epochs: 2
  batch_size: 1024
