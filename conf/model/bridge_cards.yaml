# @package _global_
defaults:
  - /data: bridge_play
  - _self_

model:
  _target_: plyground.models.bridge.settings.CardsModel
  game:
    _target_: plyground.engines.bridge.card_game.BridgeWithCards
  hidden: [96, 192, 192, 192, 192, 96] # a suit's width, each block's, and an option's
  other_views: 0.5 # the share of rows in which the mover sees other hands than at the table
  lr: 0.003
  final_lr_ratio: 0.0
  weight_decay: 0.15
  init: null # a network to fine-tune

trainer:
  max_epochs: 6
  batch_size: 1024

match: null
