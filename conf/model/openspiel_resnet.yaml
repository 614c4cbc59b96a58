# @package _global_
defaults:
  - openspiel_mlp
  - _self_
  - override /trainer: lightning

model:
  architecture:
    _target_: plyground.engines.inference.module_network.resnet
    _partial_: true
  hidden: [32, 32, 64] # the channels of each block, and then the size of a dense layer

trainer:
  batch_size: 256
