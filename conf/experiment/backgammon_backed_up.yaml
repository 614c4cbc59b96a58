# @package _global_
# The distilled network, fine-tuned on its own 21-roll backups.
# After experiment=backgammon_distilled:
#   python gendata.py data=backgammon_backups net=outputs/backgammon_distilled/net.safetensors \
#       backend=cpu games=30000 seed=2 out=data/backgammon_backups
#   python train.py experiment=backgammon_backed_up out=outputs/backgammon_backed_up
defaults:
  - override /model: backgammon_value
  - override /data: backgammon_backups

seed: 3
data:
  dir: data/backgammon_backups
  games: 30000
  net: ${model.init}
model:
  init: outputs/backgammon_distilled/net.safetensors
  lr: 0.002
  sibling_loss: 3.0
  sparsity: 0.005
trainer:
  max_epochs: 10
  batch_size: 1024
