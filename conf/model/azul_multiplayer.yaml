# @package _global_
# The network that azul_net plays with among three or four, by self-play from fresh weights.
defaults:
  - azul_128x32
  - override /data: azul_multiplayer
  - override /trainer: scratch
  - _self_

model:
  features: multiplayer
  hidden: [128, 16]
  value_mix: 1.0 # the rows have no other label
  lr: 0.006
  weight_decay: 0.03

trainer:
  max_epochs: 1 # a generation
  batch_size: 512
  threads: 1

match:
  players: 3
  pairs: 50
  nodes: ${unless:${.time_ms},200}
