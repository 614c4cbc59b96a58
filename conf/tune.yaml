defaults:
  - run
  - _self_
  - engine: azul_classic
  - experiment: null
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

_target_: plyground.workflows.tune.Tuning
parameters: [weights] # the engine's numbers, or groups of them
steps: {} # the last perturbation of any of them: +steps.weights.token=30
iterations: 300
batch: 32 # pairs of games between updates
rate: 0.004 # at the end, a won game moves a parameter by this share of its step
nodes: ${unless:${.time_ms},2000}
time_ms: null
confirm_pairs: 1000 # of the result against the starting values

hydra:
  help:
    header: |
      Tune an engine's numeric settings by SPSA self-play, and test the result.

        python tune.py engine=azul_classic
        python tune.py engine=azul_classic 'parameters=[weights.token,weights.on_move]' iterations=20
