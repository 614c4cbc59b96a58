# @package _global_
defaults:
  - /engine@selfplay.gate.candidate: azul_net
  - /engine@selfplay.gate.baseline: azul_net
  - _self_

data:
  outlook: true

model:
  features: ${if:${model.init},init,outlook} # those of the network to go on from
  value_mix: 1.0 # data.td_lambda brings the outcome in

selfplay:
  _target_: plyground.workflows.generations.SelfPlay
  generations: 4
  buffer: 3 # the latest generations whose games are trained on
  lr: 0.004 # for fine-tuning from the parent
  measure_every: 1 # generations between measurements of strength
  gate:
    _target_: plyground.arenas.elo.EloArena
    pairs: 3000
    nodes: ${unless:${.time_ms},1000}
    time_ms: null
    sprt: { elo0: 0, elo1: 20, alpha: 0.05, beta: 0.05, bounds: normalized }
