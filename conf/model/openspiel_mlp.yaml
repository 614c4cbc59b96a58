# @package _global_
defaults:
  - /data: openspiel_selfplay
  - /engine@match.candidate: openspiel_net
  - /engine@match.baseline: openspiel_mcts
  - _self_
  - override /trainer: scratch

model:
  _target_: plyground.models.margin.MarginModel
  game:
    _target_: plyground.engines.openspiel.game.OpenSpielGame
    name: ${game}
  features: ${unless:${data.policy},observation} # null: those for a policy head
  hidden: [256, 64]
  value_mix: 1 # the rows have no other label; data.td_lambda mixes in the game's end
  policy_weight: 1.0
  lr: 0.005
  final_lr_ratio: 0.05
  weight_decay: 0.1
  init: null # a network to go on from
  int8: false # true ends the training by fitting int8 layers, which are faster on the CPU

trainer:
  max_epochs: 2 # a generation
  batch_size: 256

match: # match=null skips it
  _target_: plyground.arenas.elo.EloArena
  pairs: 150
  nodes: null
  time_ms: 3
