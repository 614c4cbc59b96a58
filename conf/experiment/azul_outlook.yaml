# @package _global_
# The shipped network for the middle of a round. After experiment=azul_round_end:
#   python train.py experiment=azul_outlook
defaults:
  - azul_outlook_first

seed: 6
data:
  games: 30000
  engine:
    net: outputs/azul_outlook_first/net.safetensors
    round_end_net: outputs/azul_round_end/net.safetensors
model:
  init: outputs/azul_outlook_first/net.safetensors
  lr: 0.003
trainer:
  max_epochs: 4
