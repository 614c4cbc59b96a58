# @package _global_
defaults:
  - /data: backgammon_distill
  - /engine@match.candidate: bg_net
  - /engine@match.baseline: gnubg
  - _self_

model:
  _target_: plyground.models.backgammon.equity.EquityModel
  game:
    _target_: plyground.engines.backgammon.game.Backgammon
  features: handmade
  hidden: [256, 96, 32]
  head: outcomes # or scalar
  sibling_loss: 1.5 # the weight of the error in the differences within a group
  equity_loss: 0.0 # the weight of the mean absolute equity error
  sparsity: 0.02 # the weight of the first layer's activity; zeros make the CPU back end faster
  optimizer: soap # or adamw
  lr: 0.005
  final_lr_ratio: 0.0
  weight_decay: 0.01
  init: null # a network to fine-tune
  int8: false # true ends the training by fitting int8 layers, which are faster on the CPU
  architecture: null # a partial of your own nn.Module

trainer:
  max_epochs: 3
  batch_size: 512 # groups

match: # match=null skips it
  _target_: plyground.arenas.backgammon.money.MoneyArena
  pairs: 100
  luck: auto
