defaults:
  - /engine@gate.candidate: azul_net
  - /engine@gate.baseline: azul_net
  - _self_

_target_: plyground.workflows.generations.SelfPlay
generations: 4
buffer: 3 # the latest generations whose games are trained on
lr: 0.0005 # for fine-tuning from the parent
measure_every: 1 # generations between measurements of strength
gate:
  _target_: plyground.arenas.elo.EloArena
  pairs: 3000
  nodes: ${unless:${.time_ms},5000}
  time_ms: null
  sprt: { elo0: 0, elo1: 15, alpha: 0.05, beta: 0.05, bounds: normalized }
