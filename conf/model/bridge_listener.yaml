# @package _global_
defaults:
  - /data: bridge_misread
  - _self_

model:
  _target_: plyground.models.bridge.settings.ListenerModel
  game:
    _target_: plyground.engines.bridge.game.Bridge
  features: calls
  hidden: [256, 64, 32]
  lr: 0.004
  final_lr_ratio: 0.0
  weight_decay: 0.1
  init: null # a network to fine-tune

trainer:
  max_epochs: 8
  batch_size: 2048

match: null
