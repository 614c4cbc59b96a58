_target_: plyground.workflows.generations.SelfPlay
generations: 0 # a single training, on rollouts by the rules
buffer: 3 # the latest generations whose games are trained on
lr: 0.002 # for fine-tuning from the parent
measure_every: 1 # generations between measurements of strength
gate: null # every generation is promoted
