# @package _global_
# The single network of the first release: a second generation of 21-roll backups.
# After experiment=backgammon_backed_up:
#   python gendata.py data=backgammon_backups net=outputs/backgammon_backed_up/net.safetensors \
#       backend=cpu games=30000 seed=4 out=data/backgammon_backups_2
#   python train.py experiment=backgammon_shipped
defaults:
  - backgammon_backed_up

seed: 5
data:
  dir: data/backgammon_backups_2
model:
  init: outputs/backgammon_backed_up/net.safetensors
