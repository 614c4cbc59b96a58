# @package _global_
defaults:
  - /data: bridge_solved
  - _self_

model:
  _target_: plyground.models.bridge.settings.TricksModel
  game:
    _target_: plyground.engines.bridge.game.Bridge
  features: tricks
  hidden: [32, 12]
  lr: 0.008
  final_lr_ratio: 0.0
  weight_decay: 1.0
  init: null # a network to fine-tune
  int8: false # true ends the training by fitting int8 layers, which are faster on the CPU

trainer:
  max_epochs: 16
  batch_size: 256

match: null
