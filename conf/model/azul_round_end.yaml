# @package _global_
# The network that azul_net asks about the positions between rounds.
defaults:
  - azul_128x32
  - override /data: azul_round_ends
  - override /engine@match.baseline: azul_net
  - _self_

model:
  features: round_end
  hidden: [192, 32]
  value_mix: 1.0 # the rows have no other label
  lr: 0.003
  weight_decay: 0.5
