defaults:
  - /engine@gate.candidate: bg_net
  - /engine@gate.baseline: bg_net
  - _self_

_target_: plyground.workflows.generations.SelfPlay
generations: 0 # a single training, with no gate
buffer: 3 # the latest generations whose games are trained on
lr: 0.0005 # for fine-tuning from the parent
measure_every: 1 # generations between measurements of strength
gate:
  _target_: plyground.arenas.elo.EloArena
  pairs: 20000
  sprt: { elo0: 0, elo1: 5, alpha: 0.05, beta: 0.05, bounds: normalized }
