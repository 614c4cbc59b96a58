# @package _global_
defaults:
  - /data: kalah_selfplay
  - /engine@match.candidate: kalah_net
  - /engine@match.baseline: kalah_greedy
  - _self_
  - override /trainer: scratch

model:
  _target_: plyground.models.margin.MarginModel
  game:
    _target_: kalah.game.Kalah
  features: pits
  hidden: [64, 16]
  value_mix: 1 # data.td_lambda mixes in the game's end
  lr: 0.003

trainer:
  max_epochs: 2
  batch_size: 256

match:
  _target_: plyground.arenas.elo.EloArena
  pairs: 50
  nodes: ${unless:${.time_ms},100}
  time_ms: null
