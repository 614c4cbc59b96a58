# @package _global_
defaults:
  - own_game
  - _self_
  - override /data: own_policy
  - override /trainer: lightning

model:
  architecture:
    _target_: plyground.engines.inference.module_network.resnet
    _partial_: true
  hidden: [32, 32, 64] # the channels of each block, and then the size of a dense layer
  policy_weight: 1.0
  lr: 0.003

trainer:
  batch_size: 256
