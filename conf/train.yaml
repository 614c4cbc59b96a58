defaults:
  - run
  - _self_
  - trainer: lightning
  - model: azul_128x32
  - optional selfplay: ${data}
  - experiment: null
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

_target_: plyground.workflows.train.training

hydra:
  help:
    header: |
      Train a network, export it, and play it against a baseline.

        python train.py model=azul_128x32
        python train.py model=azul_64x16 data.dir=data/azul model.features=raw model.value_mix=1
        python train.py model=azul_32x16 data.games=500 trainer.max_epochs=2 match.pairs=20
        python train.py model=backgammon_value
        python train.py model=openspiel_mlp game=connect_four
