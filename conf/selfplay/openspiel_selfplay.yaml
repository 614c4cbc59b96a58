# @package _global_
selfplay:
  _target_: plyground.workflows.generations.SelfPlay
  generations: 40
  buffer: 8 # the latest generations whose games are trained on
  lr: 0.005 # for fine-tuning from the parent
  measure_every: 40 # the closing match is also played after these generations
  gate: null # every generation is promoted
