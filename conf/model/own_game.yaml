# @package _global_
defaults:
  - /data: own_selfplay
  - /engine@match.candidate: own_net
  - /engine@match.baseline: mcts
  - _self_
  - override /trainer: scratch

model:
  _target_: plyground.models.margin.MarginModel
  game:
    _target_: plyground.engines.games.game_named
    name: ${game}
  features: null # the game's own
  hidden: [96, 16]
  value_mix: 1 # data.td_lambda mixes in the game's end
  lr: 0.01
  final_lr_ratio: 0.02
  weight_decay: 0.05
  architecture: null # a module of your own; it needs trainer=lightning
  init: null # a network to go on from
  int8: false # true ends the training by fitting int8 layers, which are faster on the CPU

trainer:
  max_epochs: 1 # a generation
  batch_size: 512

match: # match=null skips it
  _target_: plyground.arenas.elo.EloArena
  pairs: 50
  nodes: null
  time_ms: ${unless:${.nodes},5}
