# @package _global_
# The shipped network for the ends of rounds, from fresh weights. After experiment=azul_outlook_first:
#   python train.py experiment=azul_round_end out=outputs/azul_round_end
defaults:
  - override /model: azul_round_end

seed: 5
data:
  games: 80000
  engine:
    net: outputs/azul_outlook_first/net.safetensors
    round_end_net: null # until the first generation has made one
trainer:
  max_epochs: 4
selfplay:
  generations: 4
match: null
