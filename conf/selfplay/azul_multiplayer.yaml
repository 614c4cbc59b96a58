_target_: plyground.workflows.generations.SelfPlay
generations: 16
buffer: 3 # the latest generations whose games are trained on
lr: 0.002 # for fine-tuning from the parent
measure_every: 100 # the closing match is also played after these generations
gate: null # every generation is promoted
