defaults:
  - run
  - _self_
  - arena: elo
  - experiment: null
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

hydra:
  help:
    header: |
      Measure one engine against another.

        python arena.py arena=elo nodes=20000 pairs=100
        python arena.py arena=elo engine@candidate=azul_net engine@baseline=azul_classic time_ms=40 pairs=50
        python arena.py arena=elo nodes=5000 sprt.elo0=0 sprt.elo1=10 pairs=5000
        python arena.py arena=money candidate.ply=1 baseline.ply=0 pairs=200
        python arena.py arena=doubles judge_ply=2 games=300
        python arena.py arena=moves engine@baseline=gnubg games=50
        python arena.py arena=bidding candidate.knobs.leaping_michaels=true baseline.knobs.leaping_michaels=false
        python arena.py arena=knob_sweep knob=notrump_min 'values=[13,14,15]'
        python arena.py arena=matrix
