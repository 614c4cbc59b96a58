# @package _global_
defaults:
  - /data: bridge_rollouts
  - /engine@match.candidate: bridge_net
  - /engine@match.baseline: bridge_natural
  - _self_

model:
  _target_: plyground.models.bridge.settings.PolicyModel
  game:
    _target_: plyground.engines.bridge.game.Bridge
  features: calls
  hidden: [128, 32, 32]
  perfect_defence: 0.25 # the weight of that scoring in the gains; plain scoring has the rest
  lr: 0.004
  final_lr_ratio: 0.0
  weight_decay: 1.0
  init: null # a network to fine-tune
  int8: false # true ends the training by fitting int8 layers, which are faster on the CPU
  architecture: null # a partial of your own nn.Module

trainer:
  max_epochs: 4
  batch_size: 512 # pairs of calls

match: # match=null skips it
  _target_: plyground.arenas.bidding.arena.BiddingArena
  boards: 2000
