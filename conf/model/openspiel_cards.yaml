# @package _global_
defaults:
  - /data: openspiel_cards
  - /engine@match.candidate: openspiel_net
  - /engine@match.baseline: openspiel_mcts
  - _self_

model:
  _target_: plyground.models.openspiel.policy_gradient.PolicyGradientModel
  game:
    _target_: plyground.engines.openspiel.game.OpenSpielGame
    name: ${game}
  hidden: [256, 64]
  entropy: 0.02 # the weight of a reward for trying other moves
  lr: 0.001
  final_lr_ratio: 0.0
  weight_decay: 0.01
  init: null # a network to go on from

trainer:
  max_epochs: 10 # they share the games
  batch_size: 1024

match: # match=null skips it
  _target_: plyground.arenas.elo.EloArena
  pairs: 60
  nodes: null
  time_ms: 3
