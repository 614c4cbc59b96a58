_target_: plyground.workflows.generations.SelfPlay
generations: 6
lr: 0.002
measure_every: 2
