# @package _global_
# The shipped backgammon network: the large one, fine-tuned on its own 21-roll backups.
# After experiment=backgammon_large:
#   python gendata.py data=backgammon_backups net=outputs/backgammon_large/net.safetensors \
#       backend=cpu games=7500 seed=31 out=data/backgammon_large_backups
#   python train.py experiment=backgammon_tuned
defaults:
  - override /model: backgammon_value
  - override /data: backgammon_backups

seed: 32
data:
  dir: data/backgammon_large_backups
  games: 7500
  net: ${model.init}
model:
  init: outputs/backgammon_large/net.safetensors
  hidden: [512, 256, 128]
  lr: 0.0002
  sibling_loss: 1.0
  equity_loss: 0.1
  sparsity: 0.002
trainer:
  max_epochs: 2
  batch_size: 1024
