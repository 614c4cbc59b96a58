_target_: plyground.workflows.generations.SelfPlay
generations: 0 # a single training
buffer: 3 # the latest generations whose games are trained on
lr: 0.0015 # for fine-tuning from the parent
measure_every: 100 # the closing match is also played after these generations
gate: null # every generation is promoted
