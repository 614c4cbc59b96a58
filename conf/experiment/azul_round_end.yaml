# @package _global_
# A network like the shipped one for the ends of rounds, from fresh weights:
#   python train.py experiment=azul_round_end
defaults:
  - override /model: azul_round_end

seed: 5
data:
  games: 80000
  engine:
    round_end_net: null # until the first generation has made one
trainer:
  max_epochs: 4
selfplay:
  generations: 4
match: null
